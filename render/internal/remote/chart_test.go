package remote

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/speclint/speclint/internal/remotetest"
)

const (
	repositoryURL = "https://charts.example.com/charts"
	registryURL   = "oci://charts.example.com/team"
)

func TestAVersionOrRangeLeadsToAChart(t *testing.T) {
	w := newWorld(t)
	server := w.public("charts.example.com")
	addCharts(server, "redis", "1.2.0", "1.10.0", "1.9.0+build.1", "v2.0.0", "3.0.0-rc.1")
	for _, url := range []string{repositoryURL, registryURL} {
		for wanted, want := range map[string]string{
			"1.2.0": "1.2.0", "1.9.0+build.1": "1.9.0+build.1", "^1.0": "1.10.0", "1.x": "1.10.0", "~1.9": "1.9.0+build.1", "1.2": "1.2.0",
			"": "v2.0.0", "*": "v2.0.0", ">=2.0.0-0": "3.0.0-rc.1",
		} {
			entry := w.pulls(w.puller(), chartAt(url, "redis", wanted))
			equal(t, fmt.Sprintf("the version for %q at %s", wanted, url), entry.Resolved, want)
		}
		w.fails(w.puller(), chartAt(url, "redis", "^4"), "has no such version")
	}
	w.fails(w.puller(), chartAt(repositoryURL, "rediss", ""), "did you mean redis?")
	w.fails(w.puller(), chartAt(registryURL, "redis", "4.0.0"), "404 Not Found")
	server.SetFile("/index.yaml", []byte("<html>Welcome</html>"))
	w.fails(w.puller(), chartAt("https://charts.example.com", "redis", ""), "not that of a chart repository")
}

func TestADigestLeadsToAChart(t *testing.T) {
	w := newWorld(t)
	server := w.public("charts.example.com")
	packaged := remotetest.Chart("redis", "1.0.0", nil)
	server.AddChart("redis", "1.0.0", packaged)
	digest := server.PushChart("team/redis", "1.0.0", packaged)
	server.PushChart("team/redis", "1.0.0", remotetest.Chart("redis", "1.0.0", map[string]string{"values.yaml": "moved: true"}))
	server.ListChart("listed", "1.0.0", registryURL+"/redis@"+digest, "")
	for _, remote := range []struct{ url, name, version string }{
		{repositoryURL, "redis", remotetest.Digest(packaged)}, {registryURL, "redis", digest}, {registryURL, "redis", "1.0.0@" + digest},
		{registryURL + "/redis@" + digest, "", ""}, {repositoryURL, "listed", "1.0.0"},
	} {
		entry := w.pulls(w.puller(), chartAt(remote.url, remote.name, remote.version))
		equal(t, fmt.Sprint("the digest of ", remote), entry.Digest, remotetest.Digest(packaged))
		equal(t, "whether it is pinned", entry.Pinned, true)
	}
}

func TestOnlyWhatCanMoveIsAskedForAgain(t *testing.T) {
	w := newWorld(t)
	server := w.public("charts.example.com")
	addCharts(server, "redis", "1.0.0")
	server.SetFile("/v1.0.0/crd.yaml", []byte("one"))
	server.SetFile("/main/crd.yaml", []byte("one"))
	for _, url := range []string{repositoryURL, registryURL} {
		w.pulls(w.puller(), chartAt(url, "redis", "1.x"))
		server.TakeRequests()
		w.pulls(w.puller(), chartAt(url, "redis", "1.0.0"))
		equal(t, "the number of requests for a pinned version", len(server.TakeRequests()), 0)
		w.pulls(w.puller(), chartAt(url, "redis", "1.x"))
		equal(t, "the number of requests for a range that has not moved", len(server.TakeRequests()), 1)
	}
	addCharts(server, "redis", "1.1.0")
	for _, url := range []string{repositoryURL, registryURL} {
		equal(t, "the version of the range", w.pulls(w.puller(), chartAt(url, "redis", "1.x")).Resolved, "1.1.0")
	}
	for path, want := range map[string]string{"/v1.0.0/crd.yaml": "one", "/main/crd.yaml": "two"} {
		w.pulls(w.puller(), fileAt("https://charts.example.com"+path))
		server.SetFile(path, []byte("two"))
		w.holds(w.pulls(w.puller(), fileAt("https://charts.example.com"+path)), "", want)
	}

	server.Close()
	_, err := w.puller().Pull(t.Context(), w.address(chartAt(repositoryURL, "redis", "1.x")))
	kept, _ := w.cache.Lookup(w.address(chartAt(repositoryURL, "redis", "1.x")))
	if err == nil || kept.Resolved != "1.1.0" {
		t.Errorf("with the server gone, the error is %v and the cache has %q", err, kept.Resolved)
	}
}

func TestAnIndexAndAChartAreReadOnce(t *testing.T) {
	w := newWorld(t)
	server := w.public("charts.example.com")
	addCharts(server, "redis", "1.0.0")
	addCharts(server, "nginx", "1.0.0")
	p := w.puller()
	var pulls sync.WaitGroup
	for _, name := range []string{"redis", "nginx"} {
		for _, version := range []string{"1.0.0", "1.x", "^1", ""} {
			pulls.Go(func() {
				_, err := p.Pull(t.Context(), w.address(chartAt(repositoryURL+"/", name, version)))
				equal(t, "the error", err, nil)
			})
		}
	}
	pulls.Wait()
	equal(t, "the number of requests", len(server.TakeRequests()), 3)
}

func TestTwoRunsAtOnceLeaveTheCacheSound(t *testing.T) {
	w := newWorld(t)
	serveEveryKind(w.public("charts.example.com"))
	var runs sync.WaitGroup
	for range 3 {
		p := w.puller()
		runs.Go(func() {
			for _, remote := range everyKind("charts.example.com") {
				_, err := p.Pull(t.Context(), w.address(remote))
				equal(t, "the error", err, nil)
			}
		})
	}
	runs.Wait()
	for _, remote := range everyKind("charts.example.com") {
		_, ok := w.cache.Lookup(w.address(remote))
		equal(t, fmt.Sprint("whether the cache has ", remote), ok, true)
	}
}

func TestADamagedEntryIsPulledAgain(t *testing.T) {
	w := newWorld(t)
	addCharts(w.public("charts.example.com"), "redis", "1.0.0")
	remote := chartAt(repositoryURL, "redis", "1.0.0")
	if err := os.Truncate(w.cache.Path(w.pulls(w.puller(), remote)), 10); err != nil {
		t.Fatal(err)
	}
	_, ok := w.cache.Lookup(w.address(remote))
	equal(t, "whether the damaged chart counts as pulled", ok, false)
	w.pulls(w.puller(), remote)
}

func TestAWrongDigestIsRefused(t *testing.T) {
	w := newWorld(t)
	server := w.public("charts.example.com")
	packaged := remotetest.Chart("redis", "1.0.0", nil)
	changed := slices.Clone(packaged)
	changed[9]++ // the archive's header says which system made it, so it still unpacks
	server.SetFile(server.AddChart("redis", "1.0.0", packaged), changed)
	w.fails(w.puller(), chartAt(repositoryURL, "redis", "1.0.0"), "but the repository's index says "+remotetest.Digest(packaged))

	digest := server.PushChart("team/redis", "1.0.0", packaged)
	server.SetFile("/v2/team/redis/blobs/"+remotetest.Digest(packaged), changed)
	w.fails(w.puller(), chartAt(registryURL, "redis", "1.0.0"), "does not have the digest")
	w.fails(w.puller(), artifactAt(registryURL+"/redis", "1.0.0"), "does not have the digest")

	server.PushChart("team/redis", "2.0.0", changed)
	server.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		r.URL.Path = strings.Replace(r.URL.Path, digest, "2.0.0", 1)
		return false
	})
	w.fails(w.puller(), chartAt(registryURL, "redis", digest), "digest")
	w.fails(w.puller(), artifactAt(registryURL+"/redis", digest), "digest")
}

func TestWhatIsPastALimitIsRefused(t *testing.T) {
	w := newWorld(t)
	server := w.public("charts.example.com")
	large := strings.Repeat("x", 2<<20)
	for name, packaged := range map[string][]byte{
		"unpacked": remotetest.Chart("unpacked", "1.0.0", map[string]string{"large.txt": large}), "packed": []byte(large),
	} {
		server.AddChart(name, "1.0.0", packaged)
		server.PushChart("team/"+name, "1.0.0", packaged)
		for _, url := range []string{repositoryURL, registryURL} {
			w.fails(w.puller(), chartAt(url, name, "1.0.0"), "larger than the limit of 1 MiB for a chart")
		}
	}
	server.AddChart("escapes", "1.0.0", remotetest.Chart("escapes", "1.0.0", map[string]string{"../../outside": ""}))
	w.fails(w.puller(), chartAt(repositoryURL, "escapes", ""), "lies outside its chart")

	server.Intercept(func(answer http.ResponseWriter, r *http.Request) bool {
		for r.Context().Err() == nil {
			fmt.Fprint(answer, large)
		}
		return true
	})
	p := w.puller()
	p.Files.FileBytes = 1 << 10
	w.fails(p, fileAt("https://charts.example.com/endless.yaml"), "larger than the limit of 1 KiB for a file")
	equal(t, "the number of further tries", len(w.waits), 0)
}

func TestAFailureThatMayPassIsTriedAgain(t *testing.T) {
	failures := map[string]func(http.ResponseWriter, *http.Request){
		"503 Service Unavailable": func(answer http.ResponseWriter, _ *http.Request) { answer.WriteHeader(http.StatusServiceUnavailable) },
		"the download was cut short": func(answer http.ResponseWriter, _ *http.Request) {
			answer.Header().Set("Content-Length", "100")
			fmt.Fprint(answer, "0")
		},
	}
	for cause, fail := range failures {
		w := newWorld(t)
		server := w.public("charts.example.com")
		serveEveryKind(server)
		var left atomic.Int32
		server.Intercept(func(answer http.ResponseWriter, r *http.Request) bool {
			failing := left.Add(-1) >= 0
			if failing {
				answer.Header().Set("Content-Type", "application/vnd.oci.image.manifest.v1+json")
				fail(answer, r)
			}
			return failing
		})
		for _, remote := range everyKind("charts.example.com") {
			left.Store(tries)
			w.fails(w.puller(), remote, cause)
			left.Store(tries - 1)
			w.waits = nil
			w.pulls(w.puller(), remote)
			equal(t, "the waits", fmt.Sprint(w.waits), "[500ms 1s 2s]")
		}
	}
}

func TestASilentServerIsGivenUp(t *testing.T) {
	w := newWorld(t)
	w.public("charts.example.com").Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		<-r.Context().Done()
		return true
	})
	p := w.puller()
	p.stall = 50 * time.Millisecond
	w.fails(p, fileAt("https://charts.example.com/crd.yaml"), "the server sent nothing for 50ms (tried 4 times)")
}

func TestRetryAfterIsHonoured(t *testing.T) {
	inAMinute := time.Now().Add(time.Minute).UTC().Format(http.TimeFormat)
	for _, header := range []string{"60", inAMinute, "3600"} {
		w := newWorld(t)
		server := w.public("charts.example.com")
		server.SetFile("/crd.yaml", []byte("crd"))
		var asked atomic.Bool
		server.Intercept(func(answer http.ResponseWriter, _ *http.Request) bool {
			if asked.Swap(true) {
				return false
			}
			answer.Header().Set("Retry-After", header)
			answer.WriteHeader(http.StatusTooManyRequests)
			return true
		})
		if header == "3600" {
			w.fails(w.puller(), fileAt("https://charts.example.com/crd.yaml"), "asks to be tried again in 1h0m0s")
			continue
		}
		w.pulls(w.puller(), fileAt("https://charts.example.com/crd.yaml"))
		if longest := slices.Max(w.waits); longest < 10*time.Second || longest > time.Minute {
			t.Errorf("after Retry-After: %s, the waits were %v", header, w.waits)
		}
	}
}
