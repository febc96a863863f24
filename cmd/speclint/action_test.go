package main

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestActionDownloadsItsRelease(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"bash", "curl", "tar", "git"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skipf("the action needs %s", program)
		}
	}
	const name = "speclint_1.2.3_linux_amd64"
	releases := t.TempDir()
	writeFile(t, filepath.Join(releases, name, "speclint"), []byte("the binary"))
	archive, err := exec.CommandContext(t.Context(), "tar", "-C", releases, "-czf", "-", name).Output()
	if err != nil {
		t.Fatal(err)
	}
	for owner, summed := range map[string][]byte{"sound": archive, "altered": nil} {
		release := filepath.Join(releases, owner, "speclint", "releases", "download", "v1.2.3")
		writeFile(t, filepath.Join(release, name+".tar.gz"), archive)
		writeFile(t, filepath.Join(release, "checksums.txt"), fmt.Appendf(nil, "%x  %s.tar.gz\n", sha256.Sum256(summed), name))
	}
	server := httptest.NewServer(http.FileServer(http.Dir(releases)))
	t.Cleanup(server.Close)

	root, _ := filepath.Abs(repository)
	path := withoutSpeclint(os.Getenv("PATH"))
	for _, test := range []struct{ name, owner, ref, want string }{
		{"a release tag", "sound", "v1.2.3", "downloaded"},
		{"a wrong checksum", "altered", "v1.2.3", "failed"},
		{"a tag with no release", "sound", "v9.9.9", "built"},
		{"a branch", "sound", "main", "built"},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			temp := t.TempDir()
			step := exec.CommandContext(t.Context(), "bash", filepath.Join(root, "scripts", "action.sh"), "locate")
			step.Env = []string{
				"PATH=" + path, "RUNNER_TEMP=" + temp, "RUNNER_OS=Linux", "RUNNER_ARCH=X64", "GITHUB_ACTION_PATH=" + root,
				"GITHUB_OUTPUT=" + filepath.Join(temp, "output"), "GITHUB_SERVER_URL=" + server.URL,
				"ACTION_REPOSITORY=" + test.owner + "/speclint", "ACTION_REF=" + test.ref,
			}
			printed, err := step.CombinedOutput()
			binary, _ := os.ReadFile(filepath.Join(temp, "speclint-bin", "speclint"))
			output, _ := os.ReadFile(filepath.Join(temp, "output"))
			outcomes := map[string]bool{
				"downloaded": string(binary) == "the binary",
				"built":      strings.Contains(string(output), "cache-key=speclint-"),
				"failed":     err != nil,
			}
			for outcome, happened := range outcomes {
				if happened != (outcome == test.want) {
					t.Errorf("got %v, want only %s\n%s", outcomes, test.want, printed)
				}
			}
		})
	}
}

// withoutSpeclint removes from a PATH the directories that hold a speclint, which the action would use.
func withoutSpeclint(path string) string {
	var dirs []string
	for _, dir := range filepath.SplitList(path) {
		if _, err := os.Stat(filepath.Join(dir, "speclint")); err != nil {
			dirs = append(dirs, dir)
		}
	}
	return strings.Join(dirs, string(os.PathListSeparator))
}
