package history

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// shell runs a script in dir. The repositories are made by git itself, since those are what must be read.
func shell(t *testing.T, dir, script string) string {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	const prelude = `n=0; commit() { n=$((n+1)); echo "$1" > a.yaml; git add -A; ` +
		`GIT_COMMITTER_DATE="2020-01-0$n 00:00" git commit -qm "$1"; }; `
	cmd := exec.Command("sh", "-ec", prelude+script)
	cmd.Dir = dir
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=a", "GIT_AUTHOR_EMAIL=a@example.com", "GIT_COMMITTER_NAME=a", "GIT_COMMITTER_EMAIL=a@example.com",
	}
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return strings.TrimSpace(string(out))
}

func TestTakeFindsTheRevision(t *testing.T) {
	dir := t.TempDir()
	first := shell(t, dir, `mkdir repo; cd repo; git init -qb main
		mkdir far; echo far > far/b.yaml; commit first; git tag -am v1 v1; commit fork; git branch topic; commit later
		git checkout -q topic; commit mine; git gc -q
		git worktree add -q --detach ../linked topic
		git clone -q --shared . ../shared
		git clone -q --shared ../shared ../twice
		git clone -q --sparse . ../sparse
		git config uploadpack.allowFilter true
		git clone -q --sparse --filter=blob:none --no-single-branch "file://$PWD" ../partial
		git clone -q --depth 1 --no-single-branch "file://$PWD" ../shallow
		git rev-parse v1^0`)
	for _, test := range []struct{ name, tree, revision, want string }{
		{"a branch that has moved on gives the fork", "repo", "main", "fork"},
		{"HEAD", "repo", "HEAD", "mine"},
		{"an annotated tag", "repo", "v1", "first"},
		{"parents", "repo", "HEAD~1^", "first"},
		{"a commit ID", "repo", first, "first"},
		{"a short commit ID", "repo", first[:7], "first"},
		{"a linked work tree", "linked", "main", "fork"},
		{"a clone that borrows objects", "shared", "origin/main", "fork"},
		{"a clone that borrows what is borrowed", "twice", first[:7], "first"},
		{"a partial clone lacks what is not checked out", "partial", "HEAD", "mine"},
		{"and what has changed", "partial", "v1",
			"reading commit " + first[:12] + ": a.yaml: object not found; if this is a partial clone"},
		{"a sparse checkout", "sparse", "origin/main", "fork"},
		{"a shallow clone has no fork", "shallow", "origin/main", "later"},
		{"past a shallow clone's end", "shallow", "HEAD^", "this clone's history does not go back that far"},
		{"an unknown name", "repo", "nope", "this clone has no such branch, tag or commit"},
		{"the reflog", "repo", "main@{1}", "give a branch, a tag or a commit ID"},
		{"no repository", ".", "main", "this is not a git repository"},
	} {
		snapshot, err := Take(t.Context(), filepath.Join(dir, test.tree), test.revision, nil)
		got := fmt.Sprint(err)
		if err == nil {
			data, _ := os.ReadFile(filepath.Join(snapshot.Root, "a.yaml"))
			got = string(data)
			snapshot.Close()
		}
		if !strings.HasPrefix(got, test.want) {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func TestSnapshotHoldsWhatRenderingCanRead(t *testing.T) {
	dir := t.TempDir()
	shell(t, dir, `git init -q; mkdir -p chart/files chart/charts sub
		touch main.go my.values chart/Chart.yaml chart/files/x.conf sub/base.yaml; echo '*.tgz' > .gitignore; ln -s a.yaml link
		(cd sub; git init -q; commit inner); (mkdir moved; cd moved; git init -q; commit inner); commit one
		(cd moved; commit again); git commit -qam moved
		touch chart/charts/dep.tgz built.tgz; echo x > new.yaml; rm chart/files/x.conf`)
	snapshot, err := Take(t.Context(), dir, "HEAD^", []string{"my.values"})
	if err != nil {
		t.Fatal(err)
	}
	for name, fetched := range map[string]bool{
		"chart/charts/dep.tgz": true, "built.tgz": false, "sub/base.yaml": false, "moved/a.yaml": true, "new.yaml": true,
	} {
		if err := snapshot.CarryOver(name, fetched); err != nil {
			t.Fatal(err)
		}
	}
	var files []string
	err = fs.WalkDir(os.DirFS(snapshot.Root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, name)
		}
		return err
	})
	want := strings.Fields(".gitignore a.yaml chart/Chart.yaml chart/charts/dep.tgz chart/files/x.conf link my.values sub/base.yaml")
	if err != nil || !slices.Equal(files, want) {
		t.Errorf("got %v, %v\nwant %v", files, err, want)
	}
	if snapshot.Changed("new.yaml", []byte("x\n")) == nil || snapshot.Changed("link", []byte("one\n")) != nil {
		t.Error("new.yaml has changed, and link has not")
	}
	snapshot.Close()
	if _, err := os.Stat(snapshot.Root); err == nil {
		t.Error("the snapshot was not removed")
	}
}

func TestChangedLines(t *testing.T) {
	for _, test := range []struct{ name, before, after, want string }{
		{"replaced", "a\nb\nc\n", "a\nx\nc\n", "[{2 2}]"},
		{"added", "a\nc\n", "a\nx\ny\nc\nz\n", "[{2 3} {5 5}]"},
		{"removed", "a\nb\nc\n", "a\nc\n", "[{1 2}]"},
		{"removed at the top", "a\nb\n", "b\n", "[{1 1}]"},
		{"only line ends and a mark", "a\nb\n", "\ufeffa\r\nb", "[]"},
	} {
		if got := fmt.Sprint(changedLines(normalise([]byte(test.before)), normalise([]byte(test.after)))); got != test.want {
			t.Errorf("%s: got %s, want %s", test.name, got, test.want)
		}
	}
}
