//go:build conformance

package render_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/speclint/speclint/render"
	"github.com/speclint/speclint/render/manifest"
)

// TestAgreesWithHelmfile compares the objects of each environment in the helmfile-real archives with those that
// `helmfile template` prints. The archives have only local charts, and no exec, hook or secret.
func TestAgreesWithHelmfile(t *testing.T) {
	for _, program := range []string{"helmfile", "helm", "kustomize"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip(program, "is not on PATH")
		}
	}
	archives, _ := filepath.Glob("testdata/helmfile-real-*.txtar")
	if len(archives) == 0 {
		t.Fatal("no archives")
	}
	for _, archive := range archives {
		t.Run(strings.TrimSuffix(filepath.Base(archive), ".txtar"), func(t *testing.T) {
			data, err := os.ReadFile(archive)
			if err != nil {
				t.Fatal(err)
			}
			_, files, _ := strings.Cut(string(data), "\n-- ")
			root := layout(t, "-- "+files)
			result := mustRender(t, render.Options{Dir: root}, ".")
			compared := 0
			for _, environment := range result.Environments {
				if !environment.Releases[0].Checked { // a helmfile that its parent passes over
					continue
				}
				var objects []*manifest.Object
				for _, unit := range result.Units {
					if unit.Environment == environment.Name {
						objects = append(objects, unit.Objects...)
					}
				}
				compared += len(objects)
				got, want := canonical(t, objects), canonical(t, helmfileTemplate(t, root, environment.Name))
				if got != want {
					t.Errorf("in %s, speclint renders\n%s\nand helmfile\n%s", environment.Name, got, want)
				}
			}
			if compared == 0 {
				t.Error("no object was rendered")
			}
			t.Logf("%d objects in %d environments", compared, len(result.Environments))
		})
	}
}

// helmfileTemplate runs helmfile for an environment. One that is named by a path is a helmfile that has none.
func helmfileTemplate(t *testing.T, root, environment string) []*manifest.Object {
	t.Helper()
	selection := []string{"--environment", environment}
	if _, err := os.Stat(filepath.Join(root, environment)); err == nil {
		selection = []string{"--file", environment}
	}
	var stderr strings.Builder
	command := exec.CommandContext(t.Context(), "helmfile", append(selection, "--quiet", "template", "--skip-deps")...)
	command.Dir, command.Stderr, command.Env = root, &stderr, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir()}
	output, err := command.Output()
	if err != nil {
		t.Fatalf("helmfile: %v\n%s", err, &stderr)
	}
	objects, err := manifest.Parse("the output of helmfile", output)
	if err != nil {
		t.Fatal(err)
	}
	return objects
}
