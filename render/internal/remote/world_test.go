package remote

import (
	"context"
	"crypto/x509"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/speclint/speclint/internal/remotetest"
	"github.com/speclint/speclint/render/internal/cache"
	"github.com/speclint/speclint/render/manifest"
)

// A world is a made-up network, a home directory and a cache. Its names lead to made-up addresses, and its dialer leads only
// to the test's own servers, so a guard that failed would still reach nothing else.
type world struct {
	*testing.T
	home  string
	cache cache.Cache
	roots *x509.CertPool
	// names are the addresses of hosts, and servers are where an address and port really lead.
	names   map[string][]netip.Addr
	servers map[string]*remotetest.Server

	mu       sync.Mutex
	lookedUp []string
	dialled  []string
	waits    []time.Duration
}

func newWorld(t *testing.T) *world {
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for _, variable := range remotetest.Environment(home) {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	return &world{
		T: t, home: home, cache: cache.Cache{Dir: filepath.Join(home, "pulled")}, roots: x509.NewCertPool(),
		names: map[string][]netip.Addr{}, servers: map[string]*remotetest.Server{},
	}
}

// public starts a server with TLS that seems to be on the internet, under a name below example.com.
func (w *world) public(host string) *remotetest.Server {
	server := remotetest.StartTLS(w)
	w.roots.AddCert(server.Certificate())
	address := fmt.Sprintf("203.0.113.%d", len(w.names)+1)
	w.name(host, address)
	w.servers[address+":443"], w.servers[host+":443"] = server, server
	return server
}

// plain starts a server without TLS, which is reached at its own loopback address.
func (w *world) plain() *remotetest.Server {
	server := remotetest.Start(w)
	w.servers[server.Host] = server
	return server
}

func (w *world) name(host string, addresses ...string) {
	for _, address := range addresses {
		w.names[host] = append(w.names[host], netip.MustParseAddr(address))
	}
}

func (w *world) write(name, content string) {
	remotetest.WriteFile(w, filepath.Join(w.home, name), content)
}

// puller returns a new Puller, as another run would make.
func (w *world) puller(allowed ...string) *Puller {
	p, err := New(w.cache, Options{AllowHosts: allowed, ChartBytes: 1 << 20})
	if err != nil {
		w.Fatal(err)
	}
	w.Cleanup(p.Close)
	p.guard.roots, p.guard.resolve, p.guard.dial = w.roots, w.resolve, w.dial
	p.guard.proxy = func(*http.Request) (*url.URL, error) { return nil, nil }
	p.sleep = func(_ context.Context, wait time.Duration) error {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.waits = append(w.waits, wait)
		return nil
	}
	return p
}

func (w *world) resolve(_ context.Context, _, host string) ([]netip.Addr, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.lookedUp = append(w.lookedUp, host)
	if w.names[host] == nil {
		return nil, &net.DNSError{Name: host, Err: "no such host", IsNotFound: true}
	}
	return append([]netip.Addr(nil), w.names[host]...), nil
}

func (w *world) dial(ctx context.Context, network, address string) (net.Conn, error) {
	w.mu.Lock()
	w.dialled = append(w.dialled, address)
	server := w.servers[address]
	w.mu.Unlock()
	if server == nil {
		return nil, fmt.Errorf("nothing listens at %s", address)
	}
	return new(net.Dialer).DialContext(ctx, network, server.Host)
}

func chartAt(url, name, version string) manifest.Remote {
	return manifest.Remote{Kind: manifest.RemoteChart, URL: url, Name: name, Version: version}
}

func gitAt(url, revision string) manifest.Remote {
	return manifest.Remote{Kind: manifest.RemoteGit, URL: url, Version: revision}
}

func artifactAt(url, tag string) manifest.Remote {
	return manifest.Remote{Kind: manifest.RemoteArtifact, URL: url, Version: tag}
}

func fileAt(url string) manifest.Remote { return manifest.Remote{Kind: manifest.RemoteFile, URL: url} }

func (w *world) address(remote manifest.Remote) cache.Address {
	w.Helper()
	a, err := cache.Parse(remote)
	if err != nil {
		w.Fatal(err)
	}
	return a
}

// pulls expects a remote to be pulled, and then to be found in the cache.
func (w *world) pulls(p *Puller, remote manifest.Remote) cache.Entry {
	w.Helper()
	if _, err := p.Pull(w.Context(), w.address(remote)); err != nil {
		w.Fatalf("pulling %v: %v", remote, err)
	}
	entry, ok := w.cache.Lookup(w.address(remote))
	if !ok {
		w.Fatalf("%v is not in the cache", remote)
	}
	return entry
}

// fails expects an error that holds some text and no password, and nothing in the cache for the remote.
func (w *world) fails(p *Puller, remote manifest.Remote, want string) {
	w.Helper()
	_, err := p.Pull(w.Context(), w.address(remote))
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "-password") {
		w.Errorf("pulling %v: got the error %v, want one with %q and no password", remote, err, want)
	}
	if _, ok := w.cache.Lookup(w.address(remote)); ok {
		w.Errorf("%v is in the cache", remote)
	}
}

// holds expects a file of a pulled directory to have some content.
func (w *world) holds(entry cache.Entry, name, want string) {
	w.Helper()
	data, err := os.ReadFile(filepath.Join(w.cache.Path(entry), name))
	if err != nil || string(data) != want {
		w.Errorf("%s holds %q (%v), want %q", name, data, err, want)
	}
}

func (w *world) cacheHasNoPassword() {
	w.Helper()
	err := filepath.WalkDir(w.cache.Dir, func(name string, _ fs.DirEntry, err error) error {
		data, _ := os.ReadFile(name) // a directory has no content
		if strings.Contains(name+string(data), remotetest.Password) {
			w.Errorf("%s has the password", name)
		}
		return err
	})
	if err != nil {
		w.Fatal(err)
	}
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func addCharts(server *remotetest.Server, name string, versions ...string) {
	for _, version := range versions {
		server.AddChart(name, version, remotetest.Chart(name, version, nil))
		server.PushChart("team/"+name, version, remotetest.Chart(name, version, nil))
	}
}

func redirectTo(origin string) func(http.ResponseWriter, *http.Request) bool {
	return func(w http.ResponseWriter, r *http.Request) bool {
		http.Redirect(w, r, origin+r.URL.RequestURI(), http.StatusTemporaryRedirect)
		return true
	}
}

// everyKind returns a remote for each way of fetching, at a host.
func everyKind(host string) []manifest.Remote {
	return []manifest.Remote{
		chartAt("https://"+host+"/charts", "redis", "1.0.0"), chartAt("oci://"+host+"/team", "redis", "1.0.0"),
		artifactAt("oci://"+host+"/team/site", "1.0.0"), gitAt("https://"+host+"/git/base", "main"),
		fileAt("https://" + host + "/crd.yaml"),
	}
}

func serveEveryKind(server *remotetest.Server) {
	addCharts(server, "redis", "1.0.0")
	server.PushArtifact("team/site", "1.0.0", remotetest.Archive(map[string]string{"app.yaml": "site"}))
	server.Commit("base", map[string]string{"app.yaml": "base"})
	server.SetFile("/crd.yaml", []byte("crd"))
}
