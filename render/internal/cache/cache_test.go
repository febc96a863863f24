package cache

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/speclint/speclint/render/manifest"
)

// parseWords parses a kind, a URL, a name and a version that are separated by commas.
func parseWords(t *testing.T, words string) Address {
	t.Helper()
	fields := append(strings.Split(words, ","), "", "")
	a, err := Parse(manifest.Remote{Kind: manifest.RemoteKind(fields[0]), URL: fields[1], Name: fields[2], Version: fields[3]})
	if err != nil {
		t.Fatalf("%s: %v", words, err)
	}
	return a
}

func TestSpellingsOfOneSourceShareAKey(t *testing.T) {
	groups := [][]string{
		{"chart,https://a.example/charts,redis,1.0.0", "chart,https://u:p@A.example:443/charts/,redis,1.0.0"},
		{"chart,https://b.example/charts,redis,1.0.0"},
		{"chart,https://a.example/charts,redis,1.x"},
		{"chart,oci://a.example/charts,redis,1.0.0", "chart,a.example/charts/,redis,1.0.0", "chart,oci://a.example/charts/redis,,1.0.0",
			"chart,oci://a.example/charts/redis:1.0.0"},
		{"chart,oci://a.example:5000/redis,,1.0.0@sha256:ab", "chart,oci://a.example:5000/redis:1.0.0@sha256:ab"},
		{"chart,@stable,redis", "chart,alias:stable,redis"},
		{"git,https://a.example/team/app", "git,https://a.example/team/app.git/,,HEAD", "git,git@a.example:team/app.git",
			"git,ssh://git@a.example:22/team/app", "git,a.example/team/app"},
		{"git,https://a.example:8443/team/app"},
		{"file,https://a.example/team/app"},
		{"file,https://a.example/team/app?v=2"},
	}
	seen := map[string]string{}
	for _, group := range groups {
		key := parseWords(t, group[0]).Key()
		if other, taken := seen[key]; taken {
			t.Errorf("%s and %s share a key", group[0], other)
		}
		seen[key] = group[0]
		for _, spelling := range group[1:] {
			if got := parseWords(t, spelling).Key(); got != key {
				t.Errorf("%s has the key %q, want %q", spelling, got, key)
			}
		}
	}
}

func TestARecordCannotLeadOutOfTheCache(t *testing.T) {
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	c, a := Cache{Dir: filepath.Join(dir, "cache")}, parseWords(t, "git,https://a.example/app")
	stored, err := c.StoreDir(a, "commit", func(root *os.Root) error { return root.Symlink(dir, "link") })
	if err != nil {
		t.Skip("this system makes no links:", err)
	}
	for content, want := range map[string]bool{stored.Content: true, "../..": false, stored.Content + "/link": false, "absent": false} {
		if err := c.Record(a, Entry{Content: content}); err != nil {
			t.Fatal(err)
		}
		if _, found := c.Lookup(a); found != want {
			t.Errorf("with the content %s, found is %v", content, found)
		}
	}
}

func TestTidyRemovesOnlyOldWork(t *testing.T) {
	c := Cache{Dir: t.TempDir()}
	old, _ := c.TempDir()
	recent, _ := c.TempDir()
	if err := os.Chtimes(old, time.Time{}, time.Now().Add(-48*time.Hour)); err != nil {
		t.Fatal(err)
	}
	c.Tidy()
	left, _ := filepath.Glob(filepath.Join(c.Dir, "tmp", "*"))
	if len(left) != 1 || left[0] != recent {
		t.Errorf("%v are left, want %s", left, recent)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("chart", "oci://u:p@a.example/charts/redis:1@sha256:ab", "../..", "../1")
	f.Add("git", "git@..:../..", "", "HEAD")
	f.Add("chart", "@..", ".", "")
	f.Fuzz(func(t *testing.T, kind, url, name, version string) {
		a, err := Parse(manifest.Remote{Kind: manifest.RemoteKind(kind), URL: url, Name: name, Version: version})
		if err != nil {
			return
		}
		content := contentName(a, a.Version, "digest")
		if strings.Count(content, "/") != 2 || strings.HasPrefix(content, ".") || strings.Contains(content, "/.") {
			t.Errorf("the content would be stored at %q", content)
		}
		if a.URL != nil && a.URL.User != nil {
			t.Errorf("%s keeps its user", a.URL)
		}
	})
}
