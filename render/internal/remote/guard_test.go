package remote

import (
	"context"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/speclint/speclint/internal/remotetest"
	"github.com/speclint/speclint/render/internal/cache"
	"github.com/speclint/speclint/render/manifest"
)

func TestAddressesThatAreNotPublicAreNeverDialled(t *testing.T) {
	for address, kind := range map[string]string{
		"127.0.0.1": "loopback", "127.8.9.10": "loopback", "::1": "loopback", "::ffff:127.0.0.1": "loopback",
		"10.1.2.3": "private", "172.16.0.1": "private", "192.168.1.1": "private", "fd00::1": "private", "100.64.0.1": "private",
		"169.254.1.1": "link-local", "fe80::1": "link-local", "64:ff9b::a01:203": "private", "2002:7f00:1::": "loopback",
		"0.0.0.0": "reserved", "::": "reserved", "224.0.0.1": "reserved", "255.255.255.255": "reserved", "::7f00:1": "reserved",
	} {
		w := newWorld(t)
		w.name("inside.example.com", address)
		w.name("mixed.example.com", "203.0.113.9", address)
		literal := strings.TrimSuffix(netip.AddrPortFrom(netip.MustParseAddr(address), 1).String(), ":1")
		for _, host := range []string{"inside.example.com", "mixed.example.com", literal} {
			w.fails(w.puller(), fileAt("https://"+host+"/crd.yaml"), "has the "+kind+" address")
		}
		equal(t, "the number of dials for "+address, len(w.dialled), 0)
		equal(t, "the number of further tries", len(w.waits), 0)
	}
}

func TestAddressesBesideThePrivateRangesArePublic(t *testing.T) {
	for _, address := range []string{"172.32.0.1", "100.128.0.1", "11.0.0.1", "2001:db8::1", "64:ff9b::cb00:7101", "::ffff:203.0.113.1"} {
		equal(t, "the kind of "+address, nonPublicKind(netip.MustParseAddr(address)), "")
	}
}

func TestEveryKindOfSourcePassesTheGuard(t *testing.T) {
	w := newWorld(t)
	w.name("inside.example.com", "10.0.0.1")
	w.public("private.example.com").Intercept(redirectTo("https://inside.example.com"))
	w.public("plain.example.com").Intercept(redirectTo("http://plain.example.com"))
	for host, want := range map[string]string{
		"inside.example.com":  "inside.example.com has the private address 10.0.0.1; if you trust it, pass --allow-host inside.example.com",
		"private.example.com": "inside.example.com has the private address",
		"plain.example.com":   "http://plain.example.com does not use TLS",
	} {
		for _, remote := range everyKind(host) {
			if remote.Kind == manifest.RemoteGit && host == "plain.example.com" {
				w.fails(w.puller(), remote, `changes scheme from "https" to "http"`) // go-git refuses it before the guard is asked
				continue
			}
			w.fails(w.puller(), remote, want)
		}
	}
	for _, address := range w.dialled {
		if w.servers[address] == nil {
			t.Errorf("%s was dialled", address)
		}
	}
}

func TestAddressesThatAServerNamesPassTheGuard(t *testing.T) {
	w := newWorld(t)
	w.name("inside.example.com", "10.0.0.1")
	server := w.public("charts.example.com")
	server.ListChart("private", "1.0.0", "https://inside.example.com/private.tgz", "")
	server.ListChart("local", "1.0.0", "file:///etc/hostname", "")
	server.Commit("base", map[string]string{".gitmodules": "[submodule \"s\"]\npath = s\nurl = https://inside.example.com/s\n"})
	server.Git("base", "update-index", "--add", "--cacheinfo", "160000,"+strings.Repeat("1", 40)+",s")
	server.Git("base", "commit", "--message", "submodule")
	server.Intercept(func(answer http.ResponseWriter, r *http.Request) bool {
		if !strings.HasPrefix(r.URL.Path, "/v2/") {
			return false
		}
		answer.Header().Set("WWW-Authenticate", `Bearer realm="https://inside.example.com/token"`)
		answer.WriteHeader(http.StatusUnauthorized)
		return true
	})
	p := w.puller()
	w.fails(p, chartAt("https://charts.example.com/charts", "private", ""), "has the private address")
	w.fails(p, chartAt("https://charts.example.com/charts", "local", ""), "does not fetch file:// addresses")
	w.fails(p, chartAt("oci://charts.example.com/team", "redis", "1.0.0"), "has the private address")
	w.fails(p, gitAt("https://charts.example.com/git/base", ""), "submodule s: inside.example.com has the private address")
	equal(t, "whether the private address was dialled", slices.Contains(w.dialled, "10.0.0.1:443"), false)
}

func TestTheAddressThatWasCheckedIsDialled(t *testing.T) {
	w := newWorld(t)
	w.public("charts.example.com").SetFile("/crd.yaml", []byte("crd"))
	w.pulls(w.puller(), fileAt("https://charts.example.com/crd.yaml"))
	equal(t, "what was dialled", fmt.Sprint(w.dialled), "[203.0.113.1:443]")
	equal(t, "the number of look-ups", len(w.lookedUp), 1)
}

func TestTLSIsNeeded(t *testing.T) {
	w := newWorld(t)
	w.public("charts.example.com")
	w.fails(w.puller(), chartAt("http://charts.example.com", "redis", ""), "does not use TLS")
	w.fails(w.puller(), gitAt("http://charts.example.com/base", ""), "does not use TLS")
	w.fails(w.puller(), chartAt("s3://bucket/charts", "redis", ""), "does not fetch s3:// addresses")
	equal(t, "the number of dials", len(w.dialled), 0)

	// A registry that answers without TLS is not then asked without it, unless it is allowed and has a port of its own.
	plain := w.plain()
	w.name("plain.example.com", "203.0.113.50")
	w.servers["203.0.113.50:5000"], w.servers["plain.example.com:443"] = plain, plain
	w.fails(w.puller(), chartAt("oci://plain.example.com:5000/team", "redis", "1.0.0"), "does not look like a TLS handshake")
	w.fails(w.puller("plain.example.com"), chartAt("oci://plain.example.com/team", "redis", "1.0.0"), "does not look like a TLS handshake")
	equal(t, "the number of requests without TLS", len(plain.TakeRequests()), 0)

	w.public("charts.example.org") // the certificate is for example.com
	w.fails(w.puller(), fileAt("https://charts.example.org/crd.yaml"), "failed to verify certificate")
	w.fails(w.puller("charts.example.org"), fileAt("https://charts.example.org/crd.yaml"), "failed to verify certificate")
	equal(t, "the number of further tries", len(w.waits), 0)
}

func TestOnlyAllowedHostsAreContacted(t *testing.T) {
	w := newWorld(t)
	allowed, other, public := w.plain(), w.plain(), w.public("charts.example.com")
	serveEveryKind(allowed)
	for _, remote := range everyKind(allowed.Host) {
		remote.URL = strings.Replace(remote.URL, "https:", "http:", 1)
		w.pulls(w.puller(allowed.Host), remote)
	}
	for _, remote := range slices.Concat(everyKind(other.Host), everyKind("charts.example.com")) {
		w.fails(w.puller(allowed.Host), remote, "is not among the allowed hosts")
	}
	allowed.Intercept(redirectTo(other.URL))
	w.fails(w.puller(allowed.Host), fileAt(allowed.URL+"/moved.yaml"), other.Host+" is not among the allowed hosts")
	equal(t, "the number of requests to other hosts", len(other.TakeRequests())+len(public.TakeRequests()), 0)
	equal(t, "the number of look-ups", len(w.lookedUp), 0)

	other.SetFile("/moved.yaml", []byte("moved"))
	w.pulls(w.puller("127.0.0.1"), fileAt(allowed.URL+"/moved.yaml")) // with no port, any is allowed
}

func TestAnAllowedHostMustBeAHost(t *testing.T) {
	for host, valid := range map[string]bool{
		"Charts.example.com": true, "localhost:5000": true, "::1": true, "[::1]:5000": true, "": false, ":80": false,
		"a.example,b.example":        false,
		"https://charts.example.com": false, "charts.example.com/path": false, "*.example.com": false, "user@example.com": false,
	} {
		_, err := New(cache.Cache{}, Options{AllowHosts: []string{host}})
		equal(t, "whether "+host+" is taken", err == nil, valid)
	}
}

func TestAProxyDoesNotOpenTheWayToPrivateHosts(t *testing.T) {
	w := newWorld(t)
	proxy := w.plain()
	proxy.Intercept(func(answer http.ResponseWriter, _ *http.Request) bool {
		answer.WriteHeader(http.StatusForbidden)
		return true
	})
	w.name("inside.example.com", "10.0.0.1")
	w.name("charts.example.com", "203.0.113.1")
	p := w.puller()
	p.guard.proxy = func(*http.Request) (*url.URL, error) { return url.Parse(proxy.URL) }
	w.fails(p, fileAt("https://inside.example.com/crd.yaml"), "has the private address")
	w.fails(p, fileAt("https://unknown.example.com/crd.yaml"), "only the proxy can look up")
	equal(t, "the number of requests to the proxy", len(proxy.TakeRequests()), 0)

	w.fails(p, fileAt("https://charts.example.com/crd.yaml"), "Forbidden")
	equal(t, "what the proxy was asked for", proxy.TakeRequests()[0].Host, "charts.example.com:443")
}

func TestACancelledPullStops(t *testing.T) {
	w := newWorld(t)
	ctx, cancel := context.WithCancel(t.Context())
	server := w.public("charts.example.com")
	server.PushChart("team/redis", "1.0.0", remotetest.Chart("redis", "1.0.0", nil))
	server.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		cancel()
		<-r.Context().Done()
		return true
	})
	_, err := w.puller().Pull(ctx, w.address(chartAt("oci://charts.example.com/team", "redis", "1.0.0")))
	equal(t, "the error", err, context.Canceled)
}
