package remote

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"
)

// A guard decides which hosts may be contacted, and makes every connection.
type guard struct {
	allowed []allowedHost
	// These reach the network. Tests replace them.
	resolve func(ctx context.Context, network, host string) ([]netip.Addr, error)
	dial    func(ctx context.Context, network, address string) (net.Conn, error)
	proxy   func(*http.Request) (*url.URL, error)
	// roots are the certificate authorities to trust, or nil for the system's.
	roots *x509.CertPool

	mu         sync.Mutex
	transports map[route]*http.Transport
}

// An allowedHost is one that the user has named. With no port, it is allowed on any.
type allowedHost struct{ name, port string }

// A route is what sets a pool of connections apart.
type route struct {
	proxied bool
	tls     *tls.Config
}

// A refusal says that a request was not sent. Trying again cannot help.
type refusal string

func (r refusal) Error() string { return string(r) }

func newGuard(hosts []string) (*guard, error) {
	dialer := &net.Dialer{Timeout: 15 * time.Second}
	g := &guard{
		resolve: net.DefaultResolver.LookupNetIP, dial: dialer.DialContext, proxy: http.ProxyFromEnvironment,
		transports: map[route]*http.Transport{},
	}
	for _, host := range hosts {
		if address, err := netip.ParseAddr(host); err == nil && address.Is6() {
			host = "[" + host + "]"
		}
		parsed, err := url.Parse("//" + host)
		if err != nil || parsed.Host != host || parsed.Hostname() == "" || strings.ContainsAny(host, "*,") {
			return nil, errors.New("--allow-host takes one host, as in charts.example.com or charts.example.com:8443")
		}
		g.allowed = append(g.allowed, allowedHost{strings.ToLower(parsed.Hostname()), parsed.Port()})
	}
	return g, nil
}

// allows reports whether the user has named a host.
func (g *guard) allows(host, port string) bool {
	return slices.ContainsFunc(g.allowed, func(allowed allowedHost) bool {
		return allowed.name == strings.ToLower(host) && (allowed.port == "" || allowed.port == port)
	})
}

func portOf(address *url.URL) string {
	if address.Scheme == "http" {
		return cmp.Or(address.Port(), "80")
	}
	return cmp.Or(address.Port(), "443")
}

// checkURL refuses what can be refused without looking up the host.
func (g *guard) checkURL(address *url.URL) error {
	switch {
	case address.Scheme != "https" && address.Scheme != "http":
		return refusal(fmt.Sprintf("speclint does not fetch %s:// addresses", address.Scheme))
	case g.allows(address.Hostname(), portOf(address)):
		return nil
	case len(g.allowed) > 0:
		return refusal(fmt.Sprintf("%s is not among the allowed hosts; %s", address.Host, howToAllow(address.Host)))
	case address.Scheme == "http":
		return refusal(fmt.Sprintf("http://%s does not use TLS; use https, or %s", address.Host, howToAllow(address.Host)))
	}
	return nil
}

func howToAllow(host string) string { return "if you trust it, pass --allow-host " + host }

// send makes one request, and follows no redirect. custom, if it is not nil, replaces the settings for TLS.
func (g *guard) send(request *http.Request, custom *tls.Config) (*http.Response, error) {
	if err := g.checkURL(request.URL); err != nil {
		return nil, err
	}
	proxy, err := g.proxy(request)
	if err != nil {
		return nil, refusal("the address of the proxy, in HTTPS_PROXY or HTTP_PROXY, is not a URL")
	}
	// The proxy is the user's own setting, and may well be private. It is the host behind it that must be public.
	if proxy != nil && !g.allows(request.URL.Hostname(), portOf(request.URL)) {
		_, err := g.publicAddresses(request.Context(), request.URL.Hostname(), portOf(request.URL))
		if _, unresolved := errors.AsType[*net.DNSError](err); unresolved {
			return nil, refusal(fmt.Sprintf("only the proxy can look up %s, so it may be a private host; %s", request.URL.Host,
				howToAllow(request.URL.Host)))
		}
		if err != nil {
			return nil, err
		}
	}
	return g.transport(route{proxied: proxy != nil, tls: custom}).RoundTrip(request)
}

func (g *guard) transport(r route) *http.Transport {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.transports[r] == nil {
		// With compression on, Go would unpack a chart that is served as Content-Encoding: gzip, and its digest would not match.
		t := &http.Transport{DialContext: g.connect, DisableCompression: true, ForceAttemptHTTP2: true, MaxIdleConnsPerHost: 8}
		t.TLSClientConfig = cmp.Or(r.tls, &tls.Config{RootCAs: g.roots}).Clone()
		if r.proxied {
			t.Proxy, t.DialContext = g.proxy, g.dial
		}
		g.transports[r] = t
	}
	return g.transports[r]
}

func (g *guard) close() {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, t := range g.transports {
		t.CloseIdleConnections()
	}
}

// connect dials the very addresses that it has checked, so that a name cannot lead elsewhere when it is looked up again.
func (g *guard) connect(ctx context.Context, network, hostAndPort string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(hostAndPort)
	if err != nil {
		return nil, err
	}
	if g.allows(host, port) {
		return g.dial(ctx, network, hostAndPort)
	}
	addresses, err := g.publicAddresses(ctx, host, port)
	if err != nil {
		return nil, err
	}
	// IPv4 goes first, because many CI runners have IPv6 addresses to look up and no route to them.
	slices.SortStableFunc(addresses, func(a, b netip.Addr) int { return a.BitLen() - b.BitLen() })
	var first error
	for _, address := range addresses {
		connection, err := g.dial(ctx, network, net.JoinHostPort(address.String(), port))
		if err == nil {
			return connection, nil
		}
		first = cmp.Or(first, err)
	}
	return nil, cmp.Or(first, fmt.Errorf("%s has no address", host))
}

// publicAddresses returns the addresses of a host, or a refusal if any of them is not public.
func (g *guard) publicAddresses(ctx context.Context, host, port string) ([]netip.Addr, error) {
	literal, err := netip.ParseAddr(host)
	addresses := []netip.Addr{literal}
	if err != nil {
		addresses, err = g.resolve(ctx, "ip", host)
		if err != nil {
			return nil, err
		}
	}
	for i, address := range addresses {
		addresses[i] = address.Unmap()
		if kind := nonPublicKind(address); kind != "" {
			name := strings.TrimSuffix(net.JoinHostPort(host, port), ":443")
			return nil, refusal(fmt.Sprintf("%s has the %s address %s; %s", host, kind, addresses[i], howToAllow(name)))
		}
	}
	return addresses, nil
}

// nonPublicKind says what sort of address this is, or returns "" for one on the internet.
func nonPublicKind(address netip.Addr) string {
	address = embeddedIPv4(address.WithZone("").Unmap())
	switch {
	case address.IsLoopback():
		return "loopback"
	case address.IsLinkLocalUnicast():
		return "link-local"
	case address.IsPrivate(), inAny(address, "100.64.0.0/10", "fec0::/10", "64:ff9b:1::/48"): // carriers' NAT, site-local, local NAT64
		return "private"
	case !address.IsGlobalUnicast(), inAny(address, "0.0.0.0/8", "192.0.0.0/24", "198.18.0.0/15", "240.0.0.0/4", "::/96"),
		inAny(address, "168.63.129.16/32"): // where an Azure machine reaches its host
		return "reserved"
	}
	return ""
}

// embeddedIPv4 returns the IPv4 address that a NAT64 or 6to4 address is forwarded to. It returns any other address as it is.
func embeddedIPv4(address netip.Addr) netip.Addr {
	bytes := address.As16()
	switch {
	case inAny(address, "64:ff9b::/96"):
		return netip.AddrFrom4([4]byte(bytes[12:16]))
	case inAny(address, "2002::/16"):
		return netip.AddrFrom4([4]byte(bytes[2:6]))
	}
	return address
}

func inAny(address netip.Addr, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return netip.MustParsePrefix(prefix).Contains(address) })
}
