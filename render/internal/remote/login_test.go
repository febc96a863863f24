package remote

import (
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net/http"
	"path/filepath"
	"testing"

	"github.com/speclint/speclint/internal/remotetest"
)

const userAndPassword = remotetest.User + ":" + remotetest.Password

// logIn writes credentials for a host into the settings of Helm and Git, and into those of Docker or Helm for a registry.
func (w *world) logIn(host, registryFile, password string) {
	w.write("helm/repositories.yaml", fmt.Sprintf(
		"repositories:\n- {name: team, url: 'https://%s/charts/', username: %s, password: %s, pass_credentials_all: true}\n",
		host, remotetest.User, password))
	encoded := base64.StdEncoding.EncodeToString([]byte(remotetest.User + ":" + password))
	w.write(registryFile, fmt.Sprintf(`{"auths": {%q: {"auth": %q}}}`, host, encoded))
	w.write("git-credentials", fmt.Sprintf("https://%s:%s@%s\n", remotetest.User, password, host))
	w.write("gitconfig", "[credential]\nhelper = store --file "+filepath.ToSlash(filepath.Join(w.home, "git-credentials"))+"\n")
}

func TestCredentialsComeFromTheUsersSettings(t *testing.T) {
	for _, registryFile := range []string{"helm/registry.json", "docker/config.json"} {
		w := newWorld(t)
		server := w.public("charts.example.com")
		serveEveryKind(server)
		server.RequireLogin()
		remotes := everyKind("charts.example.com")[:4]
		w.logIn("charts.example.com", registryFile, "wrong-password")
		for _, remote := range remotes {
			w.fails(w.puller(), remote, "401 Unauthorized")
		}
		w.logIn("charts.example.com", registryFile, remotetest.Password)
		for _, remote := range append(remotes, chartAt("@team", "redis", "1.x"), chartAt("alias:team", "redis", "")) {
			w.pulls(w.puller(), remote)
		}
		w.fails(w.puller(), chartAt("@other", "redis", ""), "helm repo add other URL")
		w.cacheHasNoPassword()
	}
}

func TestCredentialsInAURLAreUsedAndNotKept(t *testing.T) {
	w := newWorld(t)
	server := w.public("charts.example.com")
	serveEveryKind(server)
	server.RequireLogin()
	for _, remote := range everyKind(remotetest.User + ":wrong-password@charts.example.com") {
		w.fails(w.puller(), remote, "401 Unauthorized")
	}
	for _, remote := range everyKind(userAndPassword + "@charts.example.com") {
		w.pulls(w.puller(), remote)
	}
	w.pulls(w.puller(), fileAt("https://"+userAndPassword+"@charts.example.com/crd.yaml?token="+remotetest.Password))
	w.fails(w.puller(), fileAt("https://"+userAndPassword+"@charts.example.com/absent.yaml?token="+remotetest.Password), "404")
	w.cacheHasNoPassword()
}

func TestGitURLsAreRewrittenAsTheUserAsks(t *testing.T) {
	w := newWorld(t)
	server := w.public("mirror.example.com")
	server.Commit("base", map[string]string{"app.yaml": "base"})
	server.RequireLogin()
	w.write("gitconfig", "[url \"https://"+userAndPassword+"@mirror.example.com/git/\"]\ninsteadOf = https://git.example.com/\n")
	w.holds(w.pulls(w.puller(), gitAt("git@git.example.com:base", "main")), "app.yaml", "base")
	w.cacheHasNoPassword()
}

func TestCredentialsGoOnlyToTheirOwnHost(t *testing.T) {
	w := newWorld(t)
	// Go's own client would pass credentials on to a subdomain.
	own, other := w.public("example.com"), w.public("cdn.example.com")
	serveEveryKind(other)
	w.logIn("example.com", "docker/config.json", remotetest.Password)
	own.RequireLogin()
	own.ListChart("redis", "1.0.0", "redis-1.0.0.tgz", "")
	own.ListChart("elsewhere", "1.0.0", "https://cdn.example.com/charts/redis-1.0.0.tgz", "")
	own.Intercept(func(answer http.ResponseWriter, r *http.Request) bool {
		stays := r.Header.Get("Authorization") == "" || r.URL.Path == "/token" || r.URL.Path == "/charts/index.yaml"
		return !stays && redirectTo("https://cdn.example.com")(answer, r)
	})
	for _, remote := range append(everyKind("example.com")[:4], chartAt("https://example.com/charts", "elsewhere", ""),
		fileAt("https://"+userAndPassword+"@example.com/crd.yaml")) {
		w.pulls(w.puller(), remote)
	}
	other.RequireLogin()
	for _, remote := range everyKind("cdn.example.com") {
		w.fails(w.puller(), remote, "401 Unauthorized")
	}
	for _, request := range other.TakeRequests() {
		equal(t, "what was presented with "+request.URL.Path, request.Header.Get("Authorization")+request.Referer(), "")
	}
}

func TestSettingsThatCannotBeReadAreNotQuoted(t *testing.T) {
	w := newWorld(t)
	w.public("charts.example.com").RequireLogin()
	w.write("helm/repositories.yaml", "repositories: "+remotetest.Password)
	w.write("helm/registry.json", fmt.Sprintf(`{"auths": {"charts.example.com": {"auth": %q}}}`,
		base64.StdEncoding.EncodeToString([]byte(remotetest.Password))))
	for _, remote := range everyKind("charts.example.com")[:3] {
		w.fails(w.puller(), remote, "cannot read the credentials")
	}
}

func TestARepositorysOwnAuthorityIsTrustedForItAlone(t *testing.T) {
	w := newWorld(t)
	server := w.public("charts.example.com")
	addCharts(server, "redis", "1.0.0")
	w.public("cdn.example.com")
	server.ListChart("elsewhere", "1.0.0", "https://cdn.example.com/redis.tgz", "")
	w.roots = x509.NewCertPool()
	w.write("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	w.write("helm/repositories.yaml", fmt.Sprintf(
		"repositories:\n- {name: team, url: 'https://charts.example.com/charts', caFile: '%s'}\n", filepath.Join(w.home, "ca.pem")))
	w.pulls(w.puller(), chartAt("https://charts.example.com/charts", "redis", "1.0.0"))
	w.fails(w.puller(), chartAt("https://charts.example.com/charts", "elsewhere", "1.0.0"), "failed to verify certificate")
}
