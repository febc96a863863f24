package template

import (
	"encoding/base64"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gobwas/glob"
	"helm.sh/helm/v3/pkg/chart"
)

// These are Helm's built-in objects. Their exported fields and methods are what templates use.

// chartInfo is .Chart.
type chartInfo struct {
	chart.Metadata
	IsRoot bool
}

// Capabilities is .Capabilities.
type Capabilities struct {
	KubeVersion KubeVersion
	APIVersions APIVersions
	HelmVersion HelmVersion
}

// KubeVersion is .Capabilities.KubeVersion.
type KubeVersion struct{ Version, Major, Minor string }

// String leaves out a provider's suffix, which Version has in Helm 4.
func (v KubeVersion) String() string {
	if end := strings.IndexAny(v.Version, "-+"); end >= 0 {
		return v.Version[:end]
	}
	return v.Version
}

// GitVersion is the older name of Version.
func (v KubeVersion) GitVersion() string { return v.Version }

// APIVersions is .Capabilities.APIVersions.
type APIVersions []string

// Has reports whether a group/version or a group/version/Kind is served.
func (v APIVersions) Has(name string) bool { return slices.Contains(v, name) }

// HelmVersion is .Capabilities.HelmVersion.
type HelmVersion struct {
	Version      string `json:"version,omitempty"`
	GitCommit    string `json:"git_commit,omitempty"`
	GitTreeState string `json:"git_tree_state,omitempty"`
	GoVersion    string `json:"go_version,omitempty"`
}

// Values is .Values.
type Values map[string]any

// AsMap returns the values as a plain map.
func (v Values) AsMap() map[string]any { return v }

// Table returns the map at a dotted path.
func (v Values) Table(dotted string) (Values, error) {
	for key := range strings.SplitSeq(dotted, ".") {
		table, ok := asMap(v[key])
		if !ok {
			return nil, fmt.Errorf("%q is not a map", key)
		}
		v = table
	}
	return v, nil
}

// PathValue returns what is at a dotted path, which must not be a map.
func (v Values) PathValue(dotted string) (any, error) {
	last := strings.LastIndexByte(dotted, '.')
	if last >= 0 {
		v, _ = v.Table(dotted[:last])
	}
	data, ok := v[dotted[last+1:]]
	if _, isMap := asMap(data); !ok || isMap {
		return nil, fmt.Errorf("%q is not a value", dotted)
	}
	return data, nil
}

// YAML returns the values as YAML.
func (v Values) YAML() string { return toYAML(v) + "\n" }

// files is .Files.
type files map[string][]byte

func (f files) Get(name string) string { return string(f[name]) }

func (f files) GetBytes(name string) []byte { return append([]byte{}, f[name]...) }

func (f files) Lines(name string) []string {
	if len(f[name]) == 0 {
		return []string{}
	}
	return strings.Split(strings.TrimSuffix(f.Get(name), "\n"), "\n")
}

// Glob returns the files that match a pattern. To Helm, a pattern that is not valid matches all.
func (f files) Glob(pattern string) files {
	matcher, err := glob.Compile(pattern, '/')
	matches := files{}
	for name, content := range f {
		if err != nil || matcher.Match(name) {
			matches[name] = content
		}
	}
	return matches
}

func (f files) AsConfig() string {
	return f.asData(func(content []byte) string { return string(content) })
}

func (f files) AsSecrets() string { return f.asData(base64.StdEncoding.EncodeToString) }

func (f files) asData(encode func([]byte) string) string {
	data := map[string]any{}
	for _, name := range slices.Sorted(maps.Keys(f)) {
		data[path.Base(name)] = encode(f[name])
	}
	return toYAML(data)
}
