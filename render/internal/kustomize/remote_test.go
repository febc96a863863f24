package kustomize

import (
	"fmt"
	"strings"
	"testing"
)

var remoteEntries = map[string]string{
	"https://git.example/org/repo//config/base?ref=v1":    "git https://git.example/org/repo v1 config/base",
	"https://git.example/org/repo/config/base?version=v1": "git https://git.example/org/repo v1 config/base",
	"https://git.example/group/sub/repo.git/base":         "git https://git.example/group/sub/repo.git  base",
	"git@git.example:org/repo.git/base?ref=main":          "git git@git.example:org/repo.git main base",
	"github.com/org/repo/base":                            "git https://github.com/org/repo  base",
	"https://dev.example/org/project/_git/repo/base":      "git https://dev.example/org/project/_git/repo  base",
	"https://files.example/v1/install.yaml":               "file https://files.example/v1/install.yaml  ",
}

func TestARemoteEntryIsSplitIntoRepositoryRevisionAndPath(t *testing.T) {
	for entry, want := range remoteEntries {
		remote, within := parseRemote(entry)
		if got := fmt.Sprintf("%s %s %s %s", remote.Kind, remote.URL, remote.Version, within); got != want {
			t.Errorf("%s: got %q, want %q", entry, got, want)
		}
	}
}

func FuzzParseRemote(f *testing.F) {
	for entry := range remoteEntries {
		f.Add(entry)
	}
	f.Fuzz(func(t *testing.T, entry string) {
		if remote, within := parseRemote(entry); remote.Kind == "" || strings.HasPrefix(within, "/") {
			t.Errorf("%q gives %v and %q", entry, remote, within)
		}
	})
}
