package remote

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/repo"

	"github.com/speclint/speclint/internal/suggest"
	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/cache"
	"github.com/speclint/speclint/render/internal/helm/load"
	"github.com/speclint/speclint/render/internal/tree"
)

// indexBytes bounds a repository's index.
const indexBytes = 128 << 20

func (p *Puller) pullChart(ctx context.Context, a cache.Address) (entry cache.Entry, err error) {
	var settings *repo.Entry
	if a.URL == nil || a.URL.Scheme != "oci" {
		a, settings, err = p.settings.repositoryFor(a)
		if err != nil {
			return entry, err
		}
	}
	if a.URL.Scheme == "oci" {
		entry, err = p.pullFromRegistry(ctx, a)
	} else {
		entry, err = p.pullFromRepository(ctx, a, settings)
		err = withLoginAdvice(err, "give them to `helm repo add`")
	}
	entry.Pinned = isPinned(a)
	return entry, err
}

// isPinned reports whether an address names one version or digest, and not a range or a tag such as latest.
func isPinned(a cache.Address) bool {
	tag, digest := a.Tag()
	return digest != "" || isExact(tag)
}

func isExact(version string) bool {
	_, err := semver.StrictNewVersion(strings.TrimPrefix(strings.ReplaceAll(version, "_", "+"), "v"))
	return err == nil
}

// storeChart returns the entry for one version of a chart. It calls fetch only if the cache lacks that version, and only once
// however many ranges lead to it.
func (p *Puller) storeChart(exact cache.Address, fetch func() ([]byte, error)) (cache.Entry, error) {
	return once(&p.charts, exact.Key(), func() (cache.Entry, error) {
		if known, ok := p.cache.Lookup(exact); ok && known.Pinned {
			return known, nil
		}
		data, err := fetch()
		if err != nil {
			return cache.Entry{}, err
		}
		loader := load.Loader{Tree: &tree.Tree{Limits: p.Files}, Limit: p.ChartBytes}
		unpacked, err := loader.Unpack("", data)
		if err != nil {
			return cache.Entry{}, chartFault(yamlfile.AsError(err))
		}
		entry, err := p.cache.StoreFile(exact, unpacked.Metadata.Version, data)
		if err != nil {
			return entry, err
		}
		entry.Pinned = isPinned(exact)
		return entry, p.cache.Record(exact, entry)
	})
}

func chartFault(err *yamlfile.Error) error {
	if err.File == "" {
		return errors.New(err.Cause)
	}
	return fmt.Errorf("%s (in its %s)", err.Cause, err.Position())
}

func (p *Puller) chartLimit() limit { return limit{p.ChartBytes, "a chart"} }

// A chartIndex is a Helm repository's index, with what to present to the repository.
type chartIndex struct {
	*repo.IndexFile
	login login
}

func (p *Puller) pullFromRepository(ctx context.Context, a cache.Address, settings *repo.Entry) (cache.Entry, error) {
	if err := p.guard.checkURL(a.URL); err != nil {
		return cache.Entry{}, err
	}
	index, err := once(&p.indexes, a.URL.String(), func() (chartIndex, error) { return p.readIndex(ctx, a, settings) })
	if err != nil {
		return cache.Entry{}, err
	}
	version, err := index.find(a)
	if err != nil {
		return cache.Entry{}, err
	}
	exact := a.At(version.Version)
	_, pinned := a.Tag()
	if pinned != "" {
		exact = a
	}
	return p.storeChart(exact, func() ([]byte, error) {
		address, err := packageURL(a.URL, version)
		if err != nil {
			return nil, err
		}
		if address.Scheme == "oci" {
			// Such an index lists the digest of the manifest or of the package, by its maker's choice. The registry's are checked.
			return p.downloadListedChart(ctx, a, address, version.Version)
		}
		if err := p.guard.checkURL(address); err != nil {
			return nil, err
		}
		data, err := p.download(ctx, address.String(), index.login, p.chartLimit())
		if err == nil && version.Digest != "" && cache.Digest(data) != digestOf(version) {
			return nil, fmt.Errorf("its digest is %s, but the repository's index says %s", cache.Digest(data), digestOf(version))
		}
		return data, err
	})
}

func packageURL(repository *url.URL, version *repo.ChartVersion) (*url.URL, error) {
	if len(version.URLs) == 0 {
		return nil, fmt.Errorf("the repository's index has no URL for version %s", version.Version)
	}
	address, err := repo.ResolveReferenceURL(repository.String(), version.URLs[0])
	if err != nil {
		return nil, err
	}
	return url.Parse(address)
}

func digestOf(version *repo.ChartVersion) string {
	return "sha256:" + strings.TrimPrefix(strings.ToLower(version.Digest), "sha256:")
}

func (p *Puller) readIndex(ctx context.Context, a cache.Address, settings *repo.Entry) (chartIndex, error) {
	l, err := repositoryLogin(a, settings)
	if err != nil {
		return chartIndex{}, err
	}
	data, err := p.download(ctx, a.URL.JoinPath("index.yaml").String(), l, limit{indexBytes, "an index"})
	if err != nil {
		return chartIndex{}, err
	}
	index, err := p.parseIndex(data)
	return chartIndex{index, l}, err
}

// parseIndex reads an index with Helm's parser, which takes only a file, and keeps what is needed to fetch a chart.
func (p *Puller) parseIndex(data []byte) (*repo.IndexFile, error) {
	p.parsing.Lock()
	defer p.parsing.Unlock()
	dir, err := p.cache.TempDir()
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	file := filepath.Join(dir, "index.yaml")
	if err := os.WriteFile(file, data, 0o600); err != nil {
		return nil, err
	}
	index, err := repo.LoadIndexFile(file)
	if err != nil {
		cause := strings.Join(strings.Fields(strings.TrimPrefix(err.Error(), "error loading "+file+": ")), " ")
		return nil, fmt.Errorf("its index.yaml is not that of a chart repository: %.200s", cause)
	}
	for _, versions := range index.Entries {
		for _, version := range versions {
			version.Metadata = &chart.Metadata{Name: version.Name, Version: version.Version}
		}
	}
	return index, nil
}

// find returns the version that Helm would choose for an address, or the one with its digest.
func (x chartIndex) find(a cache.Address) (*repo.ChartVersion, error) {
	versions := x.Entries[a.Name]
	if len(versions) == 0 {
		if name, near := suggest.Nearest(a.Name, slices.Sorted(maps.Keys(x.Entries))); near && name != a.Name {
			return nil, fmt.Errorf("the repository has no chart of that name; did you mean %s?", name)
		}
		return nil, errors.New("the repository has no chart of that name")
	}
	wanted, digest := a.Tag()
	if digest != "" {
		i := slices.IndexFunc(versions, func(version *repo.ChartVersion) bool { return digestOf(version) == digest })
		if i < 0 {
			return nil, errors.New("no version in the repository has that digest")
		}
		return versions[i], nil
	}
	version, err := x.Get(a.Name, wanted)
	if err != nil {
		return nil, fmt.Errorf("the repository has no such version; its newest is %s", versions[0].Version)
	}
	return version, nil
}
