package render_test

import (
	"bytes"
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/speclint/speclint/render"
)

var repositories = flag.String("repositories", "", "checkouts of repositories, separated by commas, for the tests named Public")

// directoriesWith returns the directories of the repositories that hold a file of one of some names.
func directoriesWith(t *testing.T, names ...string) []string {
	t.Helper()
	if *repositories == "" {
		t.Skip("needs -repositories")
	}
	var dirs []string
	for root := range strings.SplitSeq(*repositories, ",") {
		err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Name() == "testdata" {
				return fs.SkipDir
			} else if err == nil && slices.Contains(names, entry.Name()) {
				dirs = append(dirs, filepath.Dir(path))
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return dirs
}

// objectsOf runs a command in a directory, and returns the objects that it prints, by kind and name.
func objectsOf(t *testing.T, dir string, command ...string) (objects map[string][]any, stderr string, err error) {
	t.Helper()
	var complaints strings.Builder
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Dir, cmd.Stderr, cmd.Env = dir, &complaints, []string{"HOME=" + t.TempDir()} // no cluster, and no git to run
	output, err := cmd.Output()
	if errors.Is(err, exec.ErrNotFound) {
		t.Fatal(err)
	}
	objects = map[string][]any{}
	for decoder := yaml.NewYAMLToJSONDecoder(bytes.NewReader(output)); err == nil; {
		var document map[string]any
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err.Error(), err
		}
		items, isList := document["items"].([]any)
		if !isList && document != nil {
			items = []any{document}
		}
		for _, item := range items {
			object, _ := item.(map[string]any)
			metadata, _ := object["metadata"].(map[string]any)
			name := fmt.Sprint(object["kind"], "/", metadata["namespace"], "/", metadata["name"])
			objects[name] = append(objects[name], object)
		}
	}
	return objects, complaints.String(), err
}

// difference describes the first place where ours is not theirs, but for text that differs between two runs of theirs.
func difference(path string, ours, theirs, again any) string {
	a, b, c := reflect.ValueOf(ours), reflect.ValueOf(theirs), reflect.ValueOf(again)
	found := ""
	switch kind := a.Kind(); {
	case reflect.DeepEqual(ours, theirs), kind == reflect.String && b.Kind() == kind && !reflect.DeepEqual(theirs, again):
	case kind == reflect.Map && kind == b.Kind() && kind == c.Kind() && a.Len() == b.Len():
		for key, value := range a.Seq2() {
			if !b.MapIndex(key).IsValid() || !c.MapIndex(key).IsValid() {
				return fmt.Sprintf("%s.%s is ours alone", path, key)
			}
			found = cmp.Or(found, difference(path+"."+key.String(), value.Interface(), b.MapIndex(key).Interface(),
				c.MapIndex(key).Interface()))
		}
	case kind == reflect.Slice && kind == b.Kind() && kind == c.Kind() && a.Len() == b.Len() && a.Len() == c.Len():
		for i := range a.Len() {
			found = cmp.Or(found, difference(fmt.Sprintf("%s[%d]", path, i), a.Index(i).Interface(), b.Index(i).Interface(),
				c.Index(i).Interface()))
		}
	default:
		return fmt.Sprintf("%s is %.300s, and theirs is %.300s", path, fmt.Sprint(ours), fmt.Sprint(theirs))
	}
	return found
}

// A tally counts the units by how their comparison ended.
type tally map[string]int

// compare holds speclint render against another tool. kustomize would fetch what is remote, so it is run only on a unit
// that speclint has found whole in the checkout.
func (counts tally) compare(t *testing.T, dir string, tool ...string) {
	t.Helper()
	ours, complaints, err := objectsOf(t, dir, "speclint", "render", ".", "--exclude=*", "--kube-version=1.34.0")
	if tool[0] == "kustomize" && (err != nil || strings.Contains(complaints, "[missing-dependency]")) {
		counts["passed over"]++
		t.Logf("%s: %.200s", dir, complaints)
		return
	}
	theirs, reason, refused := objectsOf(t, dir, tool...)
	switch {
	case refused != nil && err != nil:
		counts["both refuse"]++
	case refused != nil:
		counts["only speclint renders"]++
		t.Logf("%s: %.200s", dir, reason)
	case err != nil:
		t.Errorf("%s: %s renders it, but: %s", dir, tool[0], complaints)
	default:
		again := theirs
		if !reflect.DeepEqual(ours, theirs) {
			again, _, _ = objectsOf(t, dir, tool...)
		}
		if len(ours) != len(theirs) {
			t.Errorf("%s: we have %v, and %s has %v", dir, slices.Sorted(maps.Keys(ours)), tool[0], slices.Sorted(maps.Keys(theirs)))
		} else if found := difference("", ours, theirs, again); found != "" {
			t.Errorf("%s: %s", dir, found)
		} else {
			counts["the same"]++
		}
	}
}

func TestPublicChartsMatchHelmTemplate(t *testing.T) {
	counts := tally{}
	dirs := directoriesWith(t, "Chart.yaml")
	// Without a cluster, Helm knows no kinds and not all groups.
	probe := layout(t, "-- Chart.yaml --\n@Chart probe\n-- templates/a.yaml --\n@ConfigMap a\ndata: {a: '{{ join `,` "+
		".Capabilities.APIVersions }}'}\n")
	served := objectNamed(t, mustRender(t, render.Options{Dir: probe, KubeVersion: "1.34.0"}), "a").Lookup("data", "a").Value
	for _, dir := range dirs {
		// The schema check would fetch what a schema refers to.
		counts.compare(t, dir, "helm", "template", ".", "--kube-version=1.34.0", "--api-versions="+served, "--include-crds",
			"--skip-schema-validation")
	}
	t.Log(counts)
}

func TestPublicKustomizationsMatchKustomizeBuild(t *testing.T) {
	counts := tally{}
	for _, dir := range directoriesWith(t, "kustomization.yaml", "kustomization.yml") {
		file, _ := os.ReadFile(filepath.Join(dir, "kustomization.yaml"))
		if !bytes.Contains(file, []byte("kind: Component")) {
			counts.compare(t, dir, "kustomize", "build", "--load-restrictor=LoadRestrictionsNone")
		}
	}
	t.Log(counts)
}
