package project_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/speclint/speclint/project"
	"github.com/speclint/speclint/render/manifest"
)

// TestHookAgreesWithAWholeRun gives the hook each file of each repository in turn. It must render every unit that has the file,
// with all of that unit's environment, and each unit just as a whole run does.
func TestHookAgreesWithAWholeRun(t *testing.T) {
	repositories, _ := filepath.Glob("../testdata/repros/environments/*")
	if len(repositories) == 0 {
		t.Fatal("there are no repositories to try")
	}
	for _, source := range append(repositories, "testdata/first-release") {
		t.Run(filepath.Base(source), func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			if err := os.CopyFS(dir, os.DirFS(source)); err != nil {
				t.Fatal(err)
			}
			checkHookAgrees(t, dir)
		})
	}
}

func checkHookAgrees(t *testing.T, dir string) {
	whole := renderByPlace(t, dir, project.Options{})
	err := fs.WalkDir(os.DirFS(dir), ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		hook := renderByPlace(t, dir, project.Options{Changed: true, Paths: []string{file}})
		for place, units := range whole {
			if slices.ContainsFunc(units, func(unit *manifest.Unit) bool { return uses(unit, file) }) && hook[place] == nil {
				t.Errorf("given %s, the hook leaves out %s", file, place)
			}
		}
		for place, units := range hook {
			if got, want := describe(units), describe(whole[place]); got != want {
				t.Errorf("given %s, the hook renders %s as\n%s\nand a whole run as\n%s", file, place, got, want)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

// uses reports whether a file goes into a unit. A chart with its defaults lists the other values files in it, but uses none.
func uses(unit *manifest.Unit, file string) bool {
	isDefaults := unit.Kind == manifest.Chart && unit.Name == unit.Source
	isOtherValues := strings.Contains(file, "/values-") || strings.Contains(file, "/ci/")
	return slices.Contains(unit.Files, file) && (!isDefaults || !isOtherValues)
}

// renderByPlace returns the units that are checked together, by the name of their target or else by their own.
func renderByPlace(t *testing.T, dir string, opts project.Options) map[string][]*manifest.Unit {
	t.Helper()
	p, err := project.Open(dir, opts)
	if err != nil {
		t.Fatal(err)
	}
	rendered, err := p.Render(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	places := map[string][]*manifest.Unit{}
	for _, unit := range rendered.Units {
		places[unit.Name] = []*manifest.Unit{unit}
	}
	for _, target := range rendered.Targets {
		for _, unit := range target.Units {
			place := "target " + target.Name
			if unit.ValuesFor != "" {
				place += " " + unit.Name
			}
			places[place] = append(places[place], unit)
		}
	}
	return places
}

func describe(units []*manifest.Unit) (text string) {
	for _, unit := range units {
		text += fmt.Sprintf("# %s in %s: %v\n", unit.Name, unit.Namespace, unit.Problems)
		for _, object := range unit.Objects {
			text += object.YAML()
		}
	}
	return text
}
