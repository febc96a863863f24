//go:build conformance

package conformance

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/speclint/speclint/render/manifest"
)

// A client speaks JSON to the test's API server.
type client struct {
	t             *testing.T
	http          *http.Client
	server, token string
	// kubeconfig is the path of a file with the same.
	kubeconfig string
}

func newClient(t *testing.T, server, token string, authority []byte) *client {
	t.Helper()
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(authority)
	web := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS13}}}
	return &client{t: t, http: web, server: server, token: token}
}

// A reply is what the API server answered.
type reply struct {
	status int
	body   []byte
}

func (r reply) ok() bool { return r.status < http.StatusMultipleChoices }

// applyMethod stands for the PATCH of a server-side apply.
const applyMethod = "APPLY"

// send takes a body as JSON text, or as a value to encode.
func (c *client) send(method, url string, body any) (reply, error) {
	data, err := json.Marshal(body)
	if text, ok := body.(string); ok {
		data = []byte(text)
	}
	must(c.t, err)
	contentType := "application/json"
	switch method {
	case http.MethodPatch:
		contentType = "application/merge-patch+json"
	case applyMethod:
		method, contentType = http.MethodPatch, "application/apply-patch+yaml"
	}
	request, err := http.NewRequestWithContext(c.t.Context(), method, c.server+url, bytes.NewReader(data))
	must(c.t, err)
	request.Header.Set("Authorization", "Bearer "+c.token)
	request.Header.Set("Content-Type", contentType)
	response, err := c.http.Do(request)
	if err != nil {
		return reply{}, err
	}
	defer response.Body.Close()
	data, err = io.ReadAll(response.Body)
	return reply{response.StatusCode, data}, err
}

func (c *client) isReady() bool {
	r, err := c.send(http.MethodGet, "/readyz", "")
	return err == nil && r.ok()
}

// try returns a refusal, which may only mean that an object has changed or gone since it was listed.
func (c *client) try(method, url string, body any) reply {
	c.t.Helper()
	r, err := c.send(method, url, body)
	must(c.t, err)
	return r
}

func (c *client) do(method, url string, body any) []byte {
	c.t.Helper()
	r := c.try(method, url, body)
	if !r.ok() {
		c.t.Fatalf("%s %s: %s", method, url, r.body)
	}
	return r.body
}

func get[T any](c *client, url string) (value T) {
	c.t.Helper()
	must(c.t, json.Unmarshal(c.do(http.MethodGet, url, ""), &value))
	return value
}

func list[T any](c *client, url string) []T {
	c.t.Helper()
	return get[struct{ Items []T }](c, url).Items
}

// collection is the URL of a kind's objects: those of one namespace, or with "" of all.
func collection(apiVersion, kind, namespace string) string {
	root := "/api"
	if strings.Contains(apiVersion, "/") {
		root = "/apis"
	}
	plural, _ := meta.UnsafeGuessKindToResource(schema.FromAPIVersionAndKind(apiVersion, kind))
	if namespace == "" ||
		slices.Contains([]string{"Namespace", "Node", "PersistentVolume", "PriorityClass", "RuntimeClass", "StorageClass"}, kind) {
		return path.Join(root, apiVersion, plural.Resource)
	}
	return path.Join(root, apiVersion, "namespaces", namespace, plural.Resource)
}

func collectionOf(object *manifest.Object) string {
	return collection(object.APIVersion, object.Kind, cmp.Or(object.Namespace, metav1.NamespaceDefault))
}

func urlOf(object *manifest.Object) string { return collectionOf(object) + "/" + object.Name }
