package remote

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/speclint/speclint/internal/remotetest"
)

const baseURL = "https://git.example.com/git/base"

func TestARevisionLeadsToACheckout(t *testing.T) {
	for _, offersCommits := range []string{"false", "true"} {
		w := newWorld(t)
		server := w.public("git.example.com")
		untagged := server.Commit("base", map[string]string{"deploy/app.yaml": "untagged"})
		server.Commit("base", map[string]string{"deploy/app.yaml": "light"})
		server.Git("base", "tag", "v1.0.0")
		annotated := server.Commit("base", map[string]string{"deploy/app.yaml": "annotated"})
		server.Git("base", "tag", "--message", "release", "v1.1.0")
		server.Git("base", "branch", "release/1")
		server.Commit("base", map[string]string{"deploy/app.yaml": "newest"})
		server.Git("base", "config", "uploadpack.allowReachableSHA1InWant", offersCommits)
		for _, row := range []struct {
			revision, want string
			pinned         bool
		}{
			{untagged, "untagged", true}, {untagged[:7], "untagged", true}, {"v1.1.0", "annotated", true}, {annotated, "annotated", true},
			{"", "newest", false}, {"HEAD", "newest", false}, {"main", "newest", false}, {"refs/heads/release/1", "annotated", false},
			{"v1.0.0", "light", true}, {"1.x", "annotated", false}, {"<1.1.0", "light", false},
		} {
			w.holds(w.pulls(w.puller(), gitAt(baseURL, row.revision)), "deploy/app.yaml", row.want)
			server.TakeRequests()
			w.pulls(w.puller(), gitAt("git@git.example.com:git/base", row.revision))
			want := map[bool]int{true: 0, false: 1}[row.pinned]
			equal(t, fmt.Sprintf("the number of further requests for %q", row.revision), len(server.TakeRequests()), want)
		}
		server.Commit("base", map[string]string{"deploy/app.yaml": "moved"})
		w.holds(w.pulls(w.puller(), gitAt(baseURL, "main")), "deploy/app.yaml", "moved")
		w.fails(w.puller(), gitAt(baseURL, "develop"), "has no branch or tag develop")
		w.fails(w.puller(), gitAt(baseURL, strings.Repeat("1", 40)), "commit "+strings.Repeat("1", 40))
		w.fails(w.puller(), gitAt(baseURL+"-absent", ""), "404 Not Found")
	}
}

func TestSubmodulesAreCheckedOut(t *testing.T) {
	w := newWorld(t)
	server := w.public("git.example.com")
	// The path is as Azure DevOps has it, for which a further capability is asked.
	pinned := server.Commit("_git/library", map[string]string{"app.yaml": "pinned"})
	server.Commit("_git/library", map[string]string{"app.yaml": "newer"})
	server.Commit("base", map[string]string{".gitmodules": "[submodule \"library\"]\npath = vendor/library\nurl = ../_git/library\n"})
	server.Git("base", "update-index", "--add", "--cacheinfo", "160000,"+pinned+",vendor/library")
	server.Git("base", "commit", "--message", "submodule")
	w.holds(w.pulls(w.puller(), gitAt(baseURL, "")), "vendor/library/app.yaml", "pinned")
}

func TestACheckoutKeepsItsLimits(t *testing.T) {
	w := newWorld(t)
	server := w.public("git.example.com")
	files := map[string]string{"a": strings.Repeat("a", 3000), "b": strings.Repeat("a", 3000), "c": ""}
	server.Commit("base", files)
	server.PushArtifact("team/site", "latest", remotetest.Archive(files))
	for want, limits := range map[string]checkoutLimits{
		"limit of 4 KiB for a checkout":           {bytes: 4 << 10, fileBytes: 1 << 20, files: 10},
		"limit of 2 KiB for a file of a checkout": {bytes: 1 << 20, fileBytes: 2 << 10, files: 10},
		"limit of 2 files":                        {bytes: 1 << 20, fileBytes: 1 << 20, files: 2},
	} {
		p := w.puller()
		p.checkout = limits
		w.fails(p, gitAt(baseURL, ""), want)
		w.fails(p, artifactAt("oci://git.example.com/team/site", ""), want)
	}
	leftovers, _ := os.ReadDir(filepath.Join(w.cache.Dir, "tmp"))
	equal(t, "the number of temporary directories", len(leftovers), 0)
	w.holds(w.pulls(w.puller(), artifactAt("oci://git.example.com/team/site", "")), "b", files["b"])
}

func TestAnArtifactStaysInsideItsDirectory(t *testing.T) {
	w := newWorld(t)
	server := w.public("git.example.com")
	for i, name := range []string{"../outside", filepath.ToSlash(w.home) + "/outside", ".GIT/config"} {
		server.PushArtifact("team/site", fmt.Sprint("bad", i), remotetest.Archive(map[string]string{name: "x"}))
		w.fails(w.puller(), artifactAt("oci://git.example.com/team/site", fmt.Sprint("bad", i)), "not a path that a checkout may have")
	}
}

// packOfOneDelta returns a pack whose delta says that it makes an object of some size.
func packOfOneDelta(size uint64) []byte {
	delta := binary.AppendUvarint([]byte{1}, size)
	const referenceDelta = 7
	pack := bytes.NewBufferString("PACK\x00\x00\x00\x02\x00\x00\x00\x01")
	pack.WriteByte(referenceDelta<<4 | byte(len(delta)))
	pack.Write(make([]byte, 20))
	zipped := zlib.NewWriter(pack)
	_, _ = zipped.Write(delta) // it writes to memory
	zipped.Close()
	return pack.Bytes()
}

func checkPackBytes(pack []byte) error {
	return checkPack(bytes.NewReader(pack), checkoutLimits{bytes: 1 << 20, fileBytes: 1 << 10, files: 10})
}

func TestADeltaCountsForWhatItMakes(t *testing.T) {
	equal(t, "the error for a small result", checkPackBytes(packOfOneDelta(1<<10)), nil)
	equal(t, "the error for a large one", fmt.Sprint(checkPackBytes(packOfOneDelta(1<<40))),
		"it is larger than the limit of 1 KiB for a file of a checkout")
}

func FuzzCheckPack(f *testing.F) {
	f.Add(packOfOneDelta(1))
	f.Add(packOfOneDelta(1 << 63))
	f.Fuzz(func(t *testing.T, pack []byte) {
		if checkPackBytes(pack) == nil && !bytes.HasPrefix(pack, []byte("PACK")) {
			t.Errorf("%q was taken for a pack", pack)
		}
	})
}
