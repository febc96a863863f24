package remotetest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"path"
	"strings"
)

// Chart returns a packaged chart. Its one template makes a ConfigMap that is named after the chart and holds its version and
// the value greeting. files, by their paths within the chart, add to that or replace it.
func Chart(name, version string, files map[string]string) []byte {
	all := map[string]string{
		name + "/Chart.yaml":  fmt.Sprintf("apiVersion: v2\nname: %s\nversion: %s\n", name, version),
		name + "/values.yaml": "greeting: hello\n",
		name + "/templates/made.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ .Release.Name }}-{{ .Chart.Name }}\n" +
			"data:\n  version: {{ .Chart.Version | quote }}\n  greeting: {{ .Values.greeting }}\n",
	}
	for within, content := range files {
		all[name+"/"+within] = content
	}
	return Archive(all)
}

type indexEntry struct {
	APIVersion string   `json:"apiVersion"`
	Name       string   `json:"name"`
	Version    string   `json:"version"`
	Digest     string   `json:"digest"`
	URLs       []string `json:"urls"`
}

// AddChart adds a package to the chart repository, and returns the path at which it is served.
func (s *Server) AddChart(name, version string, packaged []byte) string {
	file := name + "-" + version + ".tgz"
	s.SetFile("/charts/"+file, packaged)
	s.ListChart(name, version, file, Digest(packaged))
	return "/charts/" + file
}

// ListChart adds an entry to the chart repository's index.
func (s *Server) ListChart(name, version, url, digest string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.index[name] = append(s.index[name], indexEntry{"v2", name, version, strings.TrimPrefix(digest, "sha256:"), []string{url}})
	s.files["/charts/index.yaml"] = toJSON(map[string]any{"apiVersion": "v1", "entries": s.index})
}

func toJSON(value any) []byte {
	data, _ := json.Marshal(value) // it holds only strings and numbers
	return data
}

const (
	manifestType = "application/vnd.oci.image.manifest.v1+json"
	token        = "made-up-token"
)

// PushChart adds a package to a repository of the registry, and returns the digest of its manifest.
func (s *Server) PushChart(repository, version string, packaged []byte) string {
	config := toJSON(map[string]string{"apiVersion": "v2", "name": path.Base(repository), "version": version})
	return s.push(repository, strings.ReplaceAll(version, "+", "_"),
		s.addBlob(repository, "application/vnd.cncf.helm.config.v1+json", config),
		s.addBlob(repository, "application/vnd.cncf.helm.chart.content.v1.tar+gzip", packaged))
}

// PushArtifact adds an archive of manifests as `flux push artifact` does, and returns the digest of its manifest.
func (s *Server) PushArtifact(repository, tag string, archive []byte) string {
	return s.push(repository, tag,
		s.addBlob(repository, "application/vnd.cncf.flux.config.v1+json", []byte("{}")),
		s.addBlob(repository, "application/vnd.cncf.flux.content.v1.tar+gzip", archive))
}

type descriptor struct {
	MediaType string `json:"mediaType"`
	Digest    string `json:"digest"`
	Size      int    `json:"size"`
}

func (s *Server) addBlob(repository, mediaType string, data []byte) descriptor {
	s.SetFile("/v2/"+repository+"/blobs/"+Digest(data), data)
	return descriptor{mediaType, Digest(data), len(data)}
}

func (s *Server) push(repository, tag string, config, layer descriptor) string {
	manifest := toJSON(map[string]any{"schemaVersion": 2, "mediaType": manifestType, "config": config, "layers": []descriptor{layer}})
	s.addManifest(repository, tag, manifest)
	return Digest(manifest)
}

func (s *Server) addManifest(repository, reference string, manifest []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.files["/v2/"+repository+"/manifests/"+reference] = manifest
	s.files["/v2/"+repository+"/manifests/"+Digest(manifest)] = manifest
	if reference != Digest(manifest) {
		s.tags[repository] = append(s.tags[repository], reference)
		s.files["/v2/"+repository+"/tags/list"] = toJSON(map[string]any{"name": repository, "tags": s.tags[repository]})
	}
}

// serveRegistry speaks as much of the OCI distribution specification as helm push and helm pull need.
func (s *Server) serveRegistry(w http.ResponseWriter, r *http.Request, private bool) {
	if private && r.Header.Get("Authorization") != "Bearer "+token {
		scheme := "https"
		if r.TLS == nil {
			scheme = "http"
		}
		w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer realm="%s://%s/token",service="test"`, scheme, r.Host))
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	repository, reference, isManifest := strings.Cut(strings.TrimPrefix(r.URL.Path, "/v2/"), "/manifests/")
	sent, _ := io.ReadAll(r.Body) // a broken upload shows as a wrong digest
	switch {
	case r.URL.Path == "/v2/":
	case r.Method == http.MethodPost:
		w.Header().Set("Location", r.URL.Path+"1")
		w.WriteHeader(http.StatusAccepted)
	case r.Method == http.MethodPut:
		if isManifest {
			s.addManifest(repository, reference, sent)
		} else {
			s.addBlob(strings.TrimSuffix(repository, "/blobs/uploads/1"), "", sent)
		}
		w.Header().Set("Docker-Content-Digest", Digest(sent))
		w.WriteHeader(http.StatusCreated)
	default:
		if manifest, ok := s.file(r.URL.Path); ok && isManifest {
			w.Header().Set("Content-Type", manifestType)
			w.Header().Set("Docker-Content-Digest", Digest(manifest))
		}
		s.serveFile(w, r)
	}
}
