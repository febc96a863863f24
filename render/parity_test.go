package render_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/speclint/speclint/render"
)

// TestEveryTestChartAgreesWithHelm renders every chart of this repository with Helm's engine too: those in directories, with their
// releases and values files, and those in the archives of other tests.
func TestEveryTestChartAgreesWithHelm(t *testing.T) {
	var compared atomic.Int64
	verify := func(dir, name string, paths ...string) {
		opts := render.Options{Dir: dir, CIValues: true, HelmVersion: 3, Verify: func(v render.Verification) {
			for _, difference := range v.Differences {
				t.Errorf("%s: %s: %s", name, v.Chart, difference)
			}
			if v.NotCompared == "" {
				compared.Add(1)
			}
		}}
		_, _ = render.Render(t.Context(), paths, opts) // some are made to be refused, which their own tests see to
	}
	err := filepath.WalkDir("..", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == ".git" && entry.IsDir():
			return fs.SkipDir
		case entry.IsDir() && (filepath.Base(filepath.Dir(filepath.Dir(path))) == "repros" || hasFile(path, "Chart.yaml")):
			// A copy is a repository of its own, in which only its own charts are found by name.
			dir := layout(t, "")
			if err := os.CopyFS(dir, os.DirFS(path)); err != nil {
				return err
			}
			verify(dir, path)
			return fs.SkipDir
		case filepath.Ext(path) == ".txtar":
			archive, err := os.ReadFile(path)
			if _, files, _ := strings.Cut("\n"+string(archive), "\n-- "); strings.Contains(files, "Chart.yaml --") {
				verify(layout(t, "-- "+files), path)
			}
			return err
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Logf("compared %d renderings", compared.Load())
	if compared.Load() < 50 {
		t.Error("too few charts were found for this to show much")
	}
}

func hasFile(dir, name string) bool {
	_, err := os.Stat(filepath.Join(dir, name))
	return err == nil
}
