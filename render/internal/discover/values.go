package discover

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/speclint/speclint/internal/yamlfile"
)

// isExtraValues reports whether a file in a chart looks like values for -f: by its name, as values-prod.yaml and
// ci/a.yaml do, or else by its keys.
func (f *Finder) isExtraValues(chart, file string) bool {
	first := firstName(chart, file)
	switch {
	case !IsManifestName(file) || isHelmsOwn(chart, file):
		return false
	case filepath.Dir(file) == chart && strings.Contains(first, "values"),
		slices.Contains([]string{"ci", "values", "env", "envs", "environments"}, first):
		return true
	}
	// JSON in a chart is nearly always a dashboard, and may be large.
	return first != "charts" && !isContentName(first) && !strings.EqualFold(filepath.Ext(file), ".json") && !f.holdsObject(file) &&
		f.setsValues(chart, file)
}

// mayBeValues reports whether a file that is not taken for values lies where they would.
func mayBeValues(chart, file string) bool {
	return filepath.Dir(file) == chart && IsManifestName(file) && !isHelmsOwn(chart, file) && !strings.HasPrefix(filepath.Base(file), ".")
}

const notValues = "it does not look like values for the chart; if it is, pass it with -f"

func isHelmsOwn(chart, file string) bool {
	return strings.HasSuffix(file, ".schema.json") ||
		slices.Contains([]string{chartFile, "values.yaml", "requirements.yaml"}, firstName(chart, file))
}

// setsValues reports whether at least half of the keys at the top of a file are the chart's. Another tool's file may
// share a key or two, and what SOPS has encrypted cannot be rendered with.
func (f *Finder) setsValues(chart, file string) bool {
	keys := f.topKeys(file)
	if len(keys) == 0 || slices.Contains(keys, "sops") {
		return false
	}
	known := slices.Concat(f.readChart(chart).subcharts, []string{"global"})
	if defaults, err := f.tree.Resolve(filepath.Join(chart, "values.yaml"), chart); err == nil {
		known = append(known, f.topKeys(defaults)...)
	}
	all := len(keys)
	return 2*len(slices.DeleteFunc(keys, func(key string) bool { return !slices.Contains(known, key) })) >= all
}

// topKeys returns none for a file that cannot be read.
func (f *Finder) topKeys(file string) []string {
	var keys []string
	documents, _ := f.tree.Parse(file)
	for _, document := range documents {
		for key := range yamlfile.Fields(document.Root) {
			keys = append(keys, key.Value)
		}
	}
	return keys
}
