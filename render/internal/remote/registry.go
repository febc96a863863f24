package remote

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"helm.sh/helm/v3/pkg/registry"
	"oras.land/oras-go/v2/content"
	oras "oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"

	"github.com/speclint/speclint/render/internal/cache"
)

// withRegistry runs fetch on the repository of an OCI registry that an address names.
func (p *Puller) withRegistry(ctx context.Context, a cache.Address, most limit, fetch func(*oras.Repository, *auth.Client) error) error {
	plainHTTP := false
	try := func(t *transfer) error {
		repository, err := oras.NewRepository(a.URL.Host + a.URL.Path)
		if err != nil {
			return err
		}
		// The guard checks a registry's token service as it checks any host, so oras need not look the name up too.
		client := &auth.Client{
			Client: t.client(), Cache: auth.NewCache(), Credential: p.settings.registryLogin, BlockedRealmPrefixes: []netip.Prefix{},
		}
		if password, ok := a.User.Password(); ok {
			client.Credential = auth.StaticCredential(a.URL.Host, auth.Credential{Username: a.User.Username(), Password: password})
		}
		repository.Client, repository.PlainHTTP = client, plainHTTP
		return fetch(repository, client)
	}
	err := p.retry(ctx, login{}, most, try)
	// An oci:// address does not say whether the registry has TLS. Port 443 is never tried without it, even on an allowed host.
	if answersWithoutTLS(err) && a.URL.Port() != "" && a.URL.Port() != "443" && p.guard.allows(a.URL.Hostname(), a.URL.Port()) {
		plainHTTP = true
		err = p.retry(ctx, login{}, most, try)
	}
	return withLoginAdvice(err, "run `helm registry login "+a.URL.Host+"`")
}

// reference returns the digest or tag that an address leads to now.
func (p *Puller) reference(ctx context.Context, a cache.Address) (string, error) {
	wanted, digest := a.Tag()
	_, err := semver.NewConstraint(cmp.Or(wanted, "*"))
	if digest != "" || isExact(wanted) || err != nil {
		return cmp.Or(digest, wanted), nil
	}
	tags, err := once(&p.tags, a.URL.String(), func() ([]string, error) { return p.listTags(ctx, a) })
	if err != nil {
		return "", err
	}
	tag, err := registry.GetTagMatchingVersionOrConstraint(tags, wanted)
	if err != nil {
		return "", errors.New("the registry has no such version")
	}
	return tag, nil
}

// listTags returns the tags that are versions, the newest first. Helm's own list leaves out a tag such as v1.2.3, which Flux takes.
func (p *Puller) listTags(ctx context.Context, a cache.Address) ([]string, error) {
	var versions []*semver.Version
	err := p.withRegistry(ctx, a, limit{indexBytes, "a list of tags"}, func(repository *oras.Repository, _ *auth.Client) error {
		versions = nil
		return repository.Tags(ctx, "", func(page []string) error {
			for _, tag := range page {
				if version, err := semver.NewVersion(strings.ReplaceAll(tag, "_", "+")); err == nil {
					versions = append(versions, version)
				}
			}
			return nil
		})
	})
	return newestFirst(versions), err
}

// newestFirst returns versions as they were written. Of 1.2 and 1.2.0, the one that cannot move goes first.
func newestFirst(versions []*semver.Version) []string {
	slices.SortFunc(versions, func(a, b *semver.Version) int {
		return cmp.Or(b.Compare(a), len(b.Original())-len(a.Original()), cmp.Compare(a.Original(), b.Original()))
	})
	written := make([]string, len(versions))
	for i, version := range versions {
		written[i] = version.Original()
	}
	return written
}

// qualified returns the name of a digest or a tag in a repository. A tag cannot hold the + of a version, so Helm writes _.
func qualified(repository *oras.Repository, reference string) string {
	qualified := repository.Reference
	qualified.Reference = strings.ReplaceAll(reference, "+", "_")
	return qualified.String()
}

func (p *Puller) pullFromRegistry(ctx context.Context, a cache.Address) (cache.Entry, error) {
	reference, err := p.reference(ctx, a)
	if err != nil {
		return cache.Entry{}, err
	}
	exact := a.At(reference)
	return p.storeChart(exact, func() ([]byte, error) { return p.downloadFromRegistry(ctx, exact) })
}

// downloadListedChart fetches a chart that a Helm repository's index lists at an oci:// address.
func (p *Puller) downloadListedChart(ctx context.Context, listed cache.Address, address *url.URL, version string) ([]byte, error) {
	listed.Name, listed.Version = "", ""
	a, err := cache.Parse(listed.Remote(address.String()))
	if err != nil {
		return nil, err
	}
	return p.downloadFromRegistry(ctx, a.At(cmp.Or(a.Version, version)))
}

// downloadFromRegistry returns the package at a tag or digest. Helm's client checks each part against the manifest's digests.
func (p *Puller) downloadFromRegistry(ctx context.Context, a cache.Address) (data []byte, err error) {
	tag, digest := a.Tag()
	err = p.withRegistry(ctx, a, p.chartLimit(), func(repository *oras.Repository, authorizer *auth.Client) error {
		if _, err := p.settings.registries(); err != nil {
			return err // Helm's client would read the same file, and quote what it cannot parse
		}
		opts := []registry.ClientOption{
			registry.ClientOptHTTPClient(authorizer.Client), registry.ClientOptAuthorizer(*authorizer),
			registry.ClientOptCredentialsFile(p.settings.registryFile),
		}
		if repository.PlainHTTP {
			opts = append(opts, registry.ClientOptPlainHTTP())
		}
		client, err := registry.NewClient(opts...)
		if err != nil {
			return err
		}
		pulled, err := client.Pull(qualified(repository, cmp.Or(digest, tag)))
		if err == nil {
			data = pulled.Chart.Data
		}
		return explainMismatch(err)
	})
	return data, err
}

func explainMismatch(err error) error {
	if errors.Is(err, content.ErrMismatchedDigest) {
		return errors.New("what the registry sent does not have the digest that it should")
	}
	return err
}

// pullArtifact unpacks the first layer of an artifact, which is where Flux and Argo CD keep manifests.
func (p *Puller) pullArtifact(ctx context.Context, a cache.Address) (entry cache.Entry, err error) {
	if a.URL.Scheme != "oci" {
		return entry, errors.New("the address of an artifact must start with oci://")
	}
	reference, err := p.reference(ctx, a.At(cmp.Or(a.Version, "latest")))
	if err != nil {
		return entry, err
	}
	err = p.withRegistry(ctx, a, limit{p.ChartBytes, "an artifact"}, func(repository *oras.Repository, _ *auth.Client) error {
		digest, layer, err := firstLayer(ctx, repository, reference)
		if err != nil {
			return explainMismatch(err)
		}
		entry, err = p.cache.StoreDir(a, digest, func(root *os.Root) error {
			archive, err := content.FetchAll(ctx, repository, layer)
			if err != nil {
				return err
			}
			return p.newCheckout(root).unpack(archive)
		})
		return explainMismatch(err)
	})
	entry.Pinned = isPinned(a)
	return entry, err
}

// firstLayer returns the digest of a manifest, and its first layer.
func firstLayer(ctx context.Context, repository *oras.Repository, reference string) (string, ocispec.Descriptor, error) {
	descriptor, reader, err := repository.FetchReference(ctx, qualified(repository, reference))
	if err != nil {
		return "", descriptor, err
	}
	defer reader.Close()
	data, err := content.ReadAll(reader, descriptor)
	if err != nil {
		return "", descriptor, err
	}
	var manifest ocispec.Manifest
	if err := json.Unmarshal(data, &manifest); err != nil || len(manifest.Layers) == 0 {
		return "", descriptor, fmt.Errorf("its manifest, of type %s, lists no layer", descriptor.MediaType)
	}
	return descriptor.Digest.String(), manifest.Layers[0], nil
}
