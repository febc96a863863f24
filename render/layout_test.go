package render_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/speclint/speclint/render"
	"github.com/speclint/speclint/render/manifest"
)

// layout writes the files of a txtar archive into a new repository, and returns its root.
// A name such as "a -> b" makes a link, and a line such as "@ConfigMap web" stands for that object.
func layout(t testing.TB, archive string) string {
	t.Helper()
	root := filepath.Join(t.TempDir(), "repo")
	for _, file := range txtar.Parse([]byte("-- .git/HEAD --\n" + archive)).Files {
		name, target, isLink := strings.Cut(file.Name, " -> ")
		path := filepath.Join(root, name)
		err := os.MkdirAll(filepath.Dir(path), 0o755)
		if err == nil && isLink {
			if err := os.Symlink(target, path); err != nil {
				t.Skip("this system makes no links:", err)
			}
		} else if err == nil {
			err = os.WriteFile(path, []byte(expand(string(file.Data))), 0o644)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func expand(text string) string {
	var expanded strings.Builder
	for line := range strings.Lines(text) {
		if kind, name, ok := strings.Cut(strings.TrimSpace(line), " "); ok && kind == "@Chart" {
			line = fmt.Sprintf("apiVersion: v2\nname: %s\nversion: 1.0.0\n", name)
		} else if ok && kind[0] == '@' {
			line = fmt.Sprintf("apiVersion: v1\nkind: %s\nmetadata:\n  name: %s\n", kind[1:], name)
		}
		expanded.WriteString(line)
	}
	return expanded.String()
}

func mustRender(t testing.TB, opts render.Options, paths ...string) *render.Result {
	t.Helper()
	result, err := render.Render(t.Context(), paths, opts)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// describe gives a line for each unit with its objects' names, for each problem, and for each skip.
func describe(result *render.Result) string {
	var lines []string
	for _, unit := range result.Units {
		line := fmt.Sprintf("%s %s:", unit.Kind, unit.Name)
		for _, object := range unit.Objects {
			line += " " + object.Name
		}
		lines = append(lines, line)
		for _, problem := range unit.Problems {
			lines = append(lines, fmt.Sprintf("%s %s %s", problem.Rule, position(problem.At), problem.Message))
		}
	}
	for _, skip := range result.Skipped {
		word := "skipped"
		if skip.Unchecked {
			word = "unchecked"
		}
		lines = append(lines, fmt.Sprintf("%s %s: %s", word, skip.Path, skip.Reason))
	}
	return strings.Join(lines, "\n")
}

func position(span manifest.Span) string {
	return fmt.Sprintf("%s:%d:%d", span.File, span.Line, span.Column)
}

// expect compares text line by line. A wanted line that ends in "…" need only start the real one.
func expect(t *testing.T, got, want string) {
	t.Helper()
	gotLines, wantLines := strings.Split(strings.TrimSpace(got), "\n"), strings.Split(strings.TrimSpace(want), "\n")
	same := len(gotLines) == len(wantLines)
	for i := 0; same && i < len(wantLines); i++ {
		start, open := strings.CutSuffix(wantLines[i], "…")
		same = gotLines[i] == wantLines[i] || open && strings.HasPrefix(gotLines[i], start)
	}
	if !same {
		t.Errorf("got\n%s\nwant\n%s", got, strings.TrimSpace(want))
	}
}

func objectNamed(t *testing.T, result *render.Result, name string) *manifest.Object {
	t.Helper()
	for _, unit := range result.Units {
		for _, object := range unit.Objects {
			if object.Name == name {
				return object
			}
		}
	}
	t.Fatalf("there is no %s in\n%s", name, describe(result))
	return nil
}

// canonical writes each object on a line, with the lines and their keys in order.
func canonical(t *testing.T, objects []*manifest.Object) string {
	t.Helper()
	var lines []string
	for _, object := range objects {
		var content any
		err := json.Unmarshal([]byte(show(object, nil)), &content)
		line, marshalErr := json.Marshal(content)
		if err := cmp.Or(err, marshalErr); err != nil {
			t.Fatal(err)
		}
		lines = append(lines, string(line))
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}
