package history

import (
	"slices"
	"strings"
	"testing"
)

func TestFindChanges(t *testing.T) {
	const start = `git init -q; mkdir -p dir/deep; echo 1 > dir/b; echo 1 > dir/deep/c; echo built > .gitignore; ln -s dir/b link
		touch -t 202001010000 dir/b; commit first
		`
	for _, test := range []struct {
		name, script, want string
		incomplete         bool
	}{
		{name: "nothing"},
		{name: "a file saved again as it was", script: "touch dir/b"},
		{name: "an edit of the same size", script: "echo 2 > dir/b", want: "dir/b"},
		{name: "a staged edit", script: "echo 2 > dir/b; touch -t 202001020000 dir/b; git add -A", want: "dir/b"},
		{name: "a later commit", script: "commit second", want: "a.yaml"},
		{name: "a deleted directory", script: "rm -r dir/deep", want: "dir/deep/c"},
		{name: "new and ignored files", script: "mkdir new; touch new/d built", want: "built new/d"},
		{name: "a link that leads elsewhere", script: "rm link; ln -s a.yaml link", incomplete: true},
		{name: "a new link", script: "ln -s a.yaml other", want: "other", incomplete: true},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			shell(t, dir, start+"git tag start\n"+test.script)
			changes, err := FindChanges(t.Context(), dir, "start")
			if err != nil {
				t.Fatal(err)
			}
			if !slices.Equal(changes.Files, strings.Fields(test.want)) || changes.Complete == test.incomplete {
				t.Errorf("got %q, complete %v", changes.Files, changes.Complete)
			}
			for _, file := range changes.Files {
				if changes.Ignored(file) != (file == "built") {
					t.Errorf("Ignored is wrong about %s", file)
				}
			}
		})
	}
}
