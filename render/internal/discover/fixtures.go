package discover

import (
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// isFixtures reports whether a directory's name says that it holds tests.
func isFixtures(dir string, siblings []fs.DirEntry) bool {
	name := strings.TrimRight(strings.ToLower(filepath.Base(dir)), "0123456789")
	switch name {
	case "testdata", "test-data", "test_data", "fixture", "fixtures", "test-fixtures", "__fixtures__", "__snapshot__", "__tests__",
		"unittests", "kuttl-test", "kuttl-tests", "chainsaw-test", "chainsaw-tests":
		return true
	case "test", "tests", "e2e":
		return !isEnvironment(dir, siblings)
	}
	return strings.HasPrefix(name, ".chainsaw") || strings.HasPrefix(name, ".kyverno-test") || strings.HasPrefix(name, ".kuttl")
}

// IsOverlaysDir reports whether a directory's name says that it holds a directory for each environment.
func IsOverlaysDir(dir string) bool {
	return slices.Contains([]string{"overlays", "overlay", "envs", "env", "environments", "clusters", "stages"}, filepath.Base(dir))
}

// isEnvironment tells overlays/test from a directory of tests.
func isEnvironment(dir string, siblings []fs.DirEntry) bool {
	peers := []string{"prod", "production", "staging", "stage", "qa", "base"}
	return IsOverlaysDir(filepath.Dir(dir)) ||
		slices.ContainsFunc(siblings, func(entry fs.DirEntry) bool { return entry.IsDir() && slices.Contains(peers, entry.Name()) })
}

// testStep matches the files that make a directory a test case of Chainsaw or kuttl.
var testStep = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(chainsaw-test|\d+-(assert|errors)([-.].*)?)\.ya?ml$`)
})

func isTestStep(name string) bool {
	return (strings.Contains(name, "-test.") || strings.Contains(name, "-assert") || strings.Contains(name, "-errors")) &&
		testStep().MatchString(name)
}

// chartPlaceholder matches a name in Chart.yaml that helm create, or another generator of projects, fills in.
var chartPlaceholder = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^name:[^#\n]*(<CHARTNAME>|__\w+__|\{\{|\$\{?[A-Z])`)
})

// isScaffold reports whether a chart is only there to be copied when a new one is started.
func (f *Finder) isScaffold(chart string) bool {
	if isScaffoldName(chart) || filepath.Dir(chart) != f.tree.Root && isScaffoldName(filepath.Dir(chart)) {
		return true
	}
	file, err := f.tree.Resolve(filepath.Join(chart, chartFile), chart)
	return err == nil && chartPlaceholder().MatchString(f.text(file))
}

// IsAmongTemplates reports whether a directory lies below one whose name says that its files are copied elsewhere and filled in.
func (f *Finder) IsAmongTemplates(dir string) bool {
	return slices.ContainsFunc(f.tree.Ancestors(dir), func(above string) bool {
		return above != f.tree.Root && (isScaffoldName(above) || strings.Trim(filepath.Base(above), "_.s") == "template")
	})
}

func isScaffoldName(dir string) bool {
	return slices.Contains([]string{"starters", "scaffold", "scaffolds", "scaffolding", "skeleton"}, strings.Trim(filepath.Base(dir), "_."))
}
