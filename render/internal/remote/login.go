package remote

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"

	"helm.sh/helm/v3/pkg/cli"
	"helm.sh/helm/v3/pkg/repo"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"

	"github.com/speclint/speclint/internal/redact"
	"github.com/speclint/speclint/render/internal/cache"
)

// A login is what the user's settings hold for one server. The zero value holds nothing.
type login struct {
	// server is a URL on the only scheme, host and port that are given user and tls.
	server *url.URL
	user   *url.Userinfo
	tls    *tls.Config
}

// loginOf returns the credentials that are written into an address.
func loginOf(a cache.Address) login { return login{server: a.URL, user: a.User} }

// applyTo adds the credentials to a request for their own server, and returns that server's settings for TLS, if it has any.
func (l login) applyTo(request *http.Request) *tls.Config {
	to := request.URL
	if l.server == nil || to.Scheme != l.server.Scheme || !strings.EqualFold(to.Hostname(), l.server.Hostname()) ||
		portOf(to) != portOf(l.server) {
		return nil
	}
	if l.user != nil {
		password, _ := l.user.Password()
		request.SetBasicAuth(l.user.Username(), password)
	}
	return l.tls
}

// withoutCredentials rewords an error of a library, which may quote a URL whole.
func withoutCredentials(err error) error {
	if err == nil || redact.URLs(err.Error()) == err.Error() {
		return err
	}
	return errors.New(redact.URLs(err.Error()))
}

// errUnreadableLogin stands in for the errors of the parsers, which quote what they cannot read.
var errUnreadableLogin = errors.New("cannot read the credentials")

// settings are the user's for Helm and Docker. Each file is read when it is first needed.
type settings struct {
	repositories func() ([]*repo.Entry, error)
	registries   func() (credentials.Store, error)
	// registryFile is where Helm keeps its logins to registries.
	registryFile string
}

func newSettings() settings {
	helm := cli.New()
	return settings{
		registryFile: helm.RegistryConfig,
		repositories: sync.OnceValues(func() ([]*repo.Entry, error) { return readRepositories(helm.RepositoryConfig) }),
		registries:   sync.OnceValues(func() (credentials.Store, error) { return openRegistryLogins(helm.RegistryConfig) }),
	}
}

func readRepositories(name string) ([]*repo.Entry, error) {
	file, err := repo.LoadFile(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("%w in %s", errUnreadableLogin, name)
	}
	return slices.DeleteFunc(file.Repositories, func(entry *repo.Entry) bool { return entry == nil }), nil
}

// openRegistryLogins returns Helm's logins, and behind them Docker's, as Helm has it.
func openRegistryLogins(helmFile string) (credentials.Store, error) {
	opts := credentials.StoreOptions{DetectDefaultNativeStore: true}
	helm, err := credentials.NewStore(helmFile, opts)
	if err != nil {
		return nil, fmt.Errorf("%w in %s", errUnreadableLogin, helmFile)
	}
	docker, err := credentials.NewStoreFromDocker(opts)
	if err != nil {
		return helm, nil // Helm too goes on without Docker's
	}
	return credentials.NewStoreWithFallbacks(helm, docker), nil
}

// registryLogin is an auth.CredentialFunc. oras calls it only when a registry asks, and with that registry's own host.
func (s settings) registryLogin(ctx context.Context, host string) (auth.Credential, error) {
	store, err := s.registries()
	if err != nil {
		return auth.EmptyCredential, err
	}
	credential, err := credentials.Credential(store)(ctx, host)
	if err != nil {
		return auth.EmptyCredential, fmt.Errorf("%w for %s in Helm's or Docker's settings, or from their helper", errUnreadableLogin, host)
	}
	return credential, nil
}

// repositoryFor returns the address that an alias stands for, or else a itself, with the user's entry for that repository.
// The entry is nil if there is none.
func (s settings) repositoryFor(a cache.Address) (cache.Address, *repo.Entry, error) {
	entries, err := s.repositories()
	if err != nil {
		return a, nil, err
	}
	for _, entry := range entries {
		known, err := cache.Parse(a.Remote(entry.URL))
		if err == nil && known.URL != nil && (a.URL == nil && a.Alias == entry.Name || known.Key() == a.Key()) {
			if a.User != nil {
				known.User = a.User
			}
			return known, entry, nil
		}
	}
	if a.URL == nil {
		return a, nil, fmt.Errorf("your Helm settings have no repository %q; run `helm repo add %[1]s URL`, or write its URL", a.Alias)
	}
	return a, nil, nil
}

// repositoryLogin returns what to present to a chart repository. The entry's pass_credentials_all is not obeyed.
func repositoryLogin(a cache.Address, entry *repo.Entry) (login, error) {
	l := loginOf(a)
	if entry == nil {
		return l, nil
	}
	if entry.Username != "" || entry.Password != "" {
		l.user = url.UserPassword(entry.Username, entry.Password)
	}
	if entry.CAFile == "" && entry.CertFile == "" && !entry.InsecureSkipTLSverify {
		return l, nil
	}
	l.tls = &tls.Config{InsecureSkipVerify: entry.InsecureSkipTLSverify}
	if entry.CAFile != "" {
		authorities, err := os.ReadFile(entry.CAFile)
		l.tls.RootCAs = x509.NewCertPool()
		if err != nil || !l.tls.RootCAs.AppendCertsFromPEM(authorities) {
			return l, fmt.Errorf("cannot read the certificates in %s, the caFile of your Helm repository %q", entry.CAFile, entry.Name)
		}
	}
	if entry.CertFile != "" {
		certificate, err := tls.LoadX509KeyPair(entry.CertFile, entry.KeyFile)
		if err != nil {
			return l, fmt.Errorf("the certFile and keyFile of your Helm repository %q: %w", entry.Name, err)
		}
		l.tls.Certificates = []tls.Certificate{certificate}
	}
	return l, nil
}

// rewriteGitURL applies the url.BASE.insteadOf rules of the user's Git settings, with which CI jobs often supply a token.
func rewriteGitURL(ctx context.Context, a cache.Address) cache.Address {
	// With --get-url, git only prints the address, and does not contact it.
	rewritten, ok := askGit(ctx, "", "ls-remote", "--get-url", "--", a.URL.String())
	other, err := cache.Parse(a.Remote(strings.TrimSpace(rewritten)))
	if !ok || err != nil {
		return a
	}
	if other.User == nil && other.URL.Host == a.URL.Host {
		other.User = a.User
	}
	return other
}

// gitLogin asks the user's credential helpers for a repository's credentials. It returns nil if they have none.
func gitLogin(ctx context.Context, repository *url.URL) *url.Userinfo {
	// String escapes any line break, with which a URL could ask for the credentials of another host.
	answer, ok := askGit(ctx, "url="+repository.String()+"\n\n", "credential", "fill")
	fields := map[string]string{}
	for line := range strings.Lines(answer) {
		key, value, _ := strings.Cut(strings.TrimRight(line, "\r\n"), "=")
		fields[key] = value
	}
	if !ok || fields["password"] == "" {
		return nil
	}
	return url.UserPassword(fields["username"], fields["password"])
}

// askGit runs git on the user's own settings, and never on those of the repository that is being linted. It does not prompt.
func askGit(ctx context.Context, input string, args ...string) (string, bool) {
	command := exec.CommandContext(ctx, "git", append([]string{"--git-dir", os.DevNull}, args...)...)
	command.Env = append(os.Environ(), "GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "SSH_ASKPASS=", "GCM_INTERACTIVE=never")
	command.Stdin = strings.NewReader(input)
	output, err := command.Output()
	return string(output), err == nil
}
