package remotetest

import (
	"io"
	"net/http"
	"net/http/cgi"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Commit writes files into the repository that is served at /git/NAME, which is made if need be, with the branch main.
// It returns the new commit's hash.
func (s *Server) Commit(name string, files map[string]string) string {
	s.t.Helper()
	for within, content := range files {
		WriteFile(s.t, filepath.Join(s.gitRoot, name, within), content)
	}
	s.Git(name, "init", "--quiet", "--initial-branch", "main")
	s.Git(name, "add", "--ignore-removal", ".")
	s.Git(name, "commit", "--quiet", "--message", "change")
	return s.Git(name, "rev-parse", "HEAD")
}

// Git runs git in a repository that Commit has made, and returns what it prints.
func (s *Server) Git(name string, args ...string) string {
	s.t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		s.t.Skip("git is not on PATH")
	}
	command := exec.Command("git", append([]string{"-c", "user.name=a", "-c", "user.email=a@example.com"}, args...)...)
	command.Dir, command.Env = filepath.Join(s.gitRoot, name), append(os.Environ(), Environment(s.gitRoot)...)
	output, err := command.CombinedOutput()
	if err != nil {
		s.t.Fatalf("git %s: %v\n%s", args, err, output)
	}
	return strings.TrimSpace(string(output))
}

// serveGit hands a request to Git's own server.
func (s *Server) serveGit(w http.ResponseWriter, r *http.Request) {
	git, _ := exec.LookPath("git") // Commit has found it
	backend := cgi.Handler{
		Path: git, Args: []string{"http-backend"}, Root: "/git", Stderr: io.Discard,
		Env: append(Environment(s.gitRoot), "GIT_PROJECT_ROOT="+s.gitRoot, "GIT_HTTP_EXPORT_ALL=1"),
	}
	backend.ServeHTTP(w, r)
}
