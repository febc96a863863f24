// Package remotetest serves charts, OCI artifacts and Git repositories on loopback, for tests of speclint pull.
package remotetest

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

// The credentials that a server asks for once RequireLogin has been called.
const (
	User     = "made-up-user"
	Password = "made-up-password"
)

// A Server has a chart repository at /charts, a registry at /v2, Git repositories below /git, and plain files anywhere else.
type Server struct {
	*httptest.Server
	// Host is the server's address and port.
	Host string

	t testing.TB
	// gitRoot holds the Git repositories.
	gitRoot string

	mu        sync.Mutex
	files     map[string][]byte
	index     map[string][]indexEntry
	tags      map[string][]string
	requests  []*http.Request
	private   bool
	intercept func(http.ResponseWriter, *http.Request) bool
}

// Start starts a server without TLS, which stops when the test ends.
func Start(t testing.TB) *Server { return start(t, httptest.NewServer) }

// StartTLS starts a server whose certificate is for example.com, its subdomains, and 127.0.0.1.
func StartTLS(t testing.TB) *Server { return start(t, httptest.NewTLSServer) }

func start(t testing.TB, listen func(http.Handler) *httptest.Server) *Server {
	s := &Server{t: t, gitRoot: t.TempDir(), files: map[string][]byte{}, index: map[string][]indexEntry{}, tags: map[string][]string{}}
	s.Server = listen(http.HandlerFunc(s.serve))
	s.Host = s.Listener.Addr().String()
	t.Cleanup(s.Close)
	return s
}

// RequireLogin makes the server refuse a request without User and Password.
func (s *Server) RequireLogin() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.private = true
}

// Intercept has handle see each request first. If it returns true, it has answered.
func (s *Server) Intercept(handle func(http.ResponseWriter, *http.Request) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.intercept = handle
}

// TakeRequests returns the requests that have come since it was last called.
func (s *Server) TakeRequests() []*http.Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests := s.requests
	s.requests = nil
	return requests
}

// SetFile serves data at a path, in place of what was there.
func (s *Server) SetFile(path string, data []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.files[path] = data
}

func (s *Server) file(path string) ([]byte, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	data, ok := s.files[path]
	return data, ok
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	s.requests = append(s.requests, r.Clone(r.Context()))
	intercept, private := s.intercept, s.private
	s.mu.Unlock()
	user, password, _ := r.BasicAuth()
	switch {
	case intercept != nil && intercept(w, r):
	case strings.HasPrefix(r.URL.Path, "/v2/"):
		s.serveRegistry(w, r, private)
	case private && (user != User || password != Password):
		w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
		// A careless server repeats what it was sent.
		http.Error(w, "wrong credentials: "+user+":"+password, http.StatusUnauthorized)
	case r.URL.Path == "/token":
		fmt.Fprintf(w, `{"token": %q, "access_token": %[1]q}`, token)
	case strings.HasPrefix(r.URL.Path, "/git/"):
		s.serveGit(w, r)
	default:
		s.serveFile(w, r)
	}
}

func (s *Server) serveFile(w http.ResponseWriter, r *http.Request) {
	data, ok := s.file(r.URL.Path)
	if !ok {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Length", fmt.Sprint(len(data)))
	_, _ = w.Write(data) // the client may have hung up
}

// Digest returns the SHA-256 digest of data, spelt as registries spell it.
func Digest(data []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(data)) }

// Archive returns a compressed tar archive of files, which are given by path.
func Archive(files map[string]string) []byte {
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	entries := tar.NewWriter(zipped)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		// Writing to memory cannot fail.
		_ = entries.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(files[name]))})
		_, _ = entries.Write([]byte(files[name]))
	}
	entries.Close()
	zipped.Close()
	return archive.Bytes()
}

// Environment returns variables that put the settings of Helm, Docker and Git, and the default cache, below home. They also
// turn off any proxy, so that a test neither reads the settings of whoever runs it nor leaves the machine.
func Environment(home string) []string {
	return []string{
		"HOME=" + home, "USERPROFILE=" + home, "XDG_CONFIG_HOME=" + home, "XDG_CACHE_HOME=" + filepath.Join(home, "cache"),
		"XDG_DATA_HOME=" + home, "HELM_CONFIG_HOME=" + filepath.Join(home, "helm"), "DOCKER_CONFIG=" + filepath.Join(home, "docker"),
		"HELM_CACHE_HOME=" + filepath.Join(home, "helm-cache"), "HELM_DATA_HOME=" + filepath.Join(home, "helm-data"),
		"HELM_REPOSITORY_CONFIG=" + filepath.Join(home, "helm", "repositories.yaml"),
		"HELM_REGISTRY_CONFIG=" + filepath.Join(home, "helm", "registry.json"),
		"GIT_CONFIG_GLOBAL=" + filepath.Join(home, "gitconfig"), "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_COUNT=0",
		"HTTP_PROXY=", "HTTPS_PROXY=", "http_proxy=", "https_proxy=", "ALL_PROXY=", "all_proxy=",
	}
}

// WriteFile writes a file, and the directories that lead to it.
func WriteFile(t testing.TB, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}
