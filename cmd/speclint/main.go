// Command speclint checks that Kubernetes manifests will run on a cluster, and keep running through a rollout,
// a scale-out, a drain and a lost zone. Run `speclint --help` for its commands.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"
	"time"

	_ "github.com/speclint/speclint/cmd/speclint/internal/gctuning" // for its effect on the garbage collector
	"github.com/speclint/speclint/cmd/speclint/internal/term"
	"github.com/speclint/speclint/lint"
)

// The exit statuses.
const (
	exitOK          = 0
	exitFindings    = 1
	exitCannotRun   = 2
	exitInterrupted = 130
)

// errFindings is what a command returns when it ran, has said what is wrong, and must exit with status 1.
var errFindings = errors.New("findings")

// A process is what a command is given by the system.
type process struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	// dir is the working directory.
	dir string
	// loadPolicies is lint.LoadPolicies. Tests that run hundreds of commands in one process compile the rules once.
	loadPolicies func(context.Context, lint.PolicyOptions) (*lint.Policies, error)
}

func main() {
	dir, err := os.Getwd()
	if err != nil {
		fmt.Fprintln(os.Stderr, "speclint:", err)
		os.Exit(exitCannotRun)
	}
	stderr := muteLibraries()
	// A reader that leaves early, as head does, is no failure and must not change the exit status.
	signal.Ignore(syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, func() {
		// A second signal ends the process at once. After the first, it has a moment to remove its temporary files.
		stop()
		time.Sleep(300 * time.Millisecond)
		os.Exit(exitInterrupted)
	})
	status := run(ctx, os.Args[1:], process{os.Stdin, pipe{os.Stdout}, stderr, dir, lint.LoadPolicies})
	os.Exit(status)
}

// muteLibraries returns standard error, and takes it away from everyone else. kustomize and Helm print warnings there that
// name no file, quote manifests unescaped, and come in no fixed order.
func muteLibraries() *os.File {
	stderr := os.Stderr
	log.SetOutput(io.Discard)
	if null, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0); err == nil {
		os.Stderr = null
	}
	return stderr
}

// run carries out a command line, and returns the exit status.
func run(ctx context.Context, args []string, p process) (status int) {
	defer func() {
		if cause := recover(); cause != nil {
			p.warn("internal error: %v\nThis is a bug in speclint; please report it with what follows.\n%s", cause, debug.Stack())
			status = exitCannotRun
		}
	}()
	switch err := dispatch(ctx, args, p); {
	case ctx.Err() != nil:
		return exitInterrupted
	case errors.Is(err, errFindings):
		return exitFindings
	case err != nil:
		p.warn("%v", err)
		return exitCannotRun
	}
	return exitOK
}

// warn writes a message to standard error.
func (p process) warn(format string, args ...any) {
	fmt.Fprintln(p.stderr, "speclint:", term.EscapeLines(fmt.Sprintf(format, args...)))
}

// A pipe is a file whose reader may go away. What is written after that is dropped.
type pipe struct{ file *os.File }

func (p pipe) Write(data []byte) (int, error) {
	const windowsBrokenPipe, windowsPipeClosing = syscall.Errno(109), syscall.Errno(232)
	n, err := p.file.Write(data)
	closedOnWindows := runtime.GOOS == "windows" && (errors.Is(err, windowsBrokenPipe) || errors.Is(err, windowsPipeClosing))
	if errors.Is(err, syscall.EPIPE) || closedOnWindows {
		return len(data), nil
	}
	return n, err
}

// Fd lets the pipe be asked whether it is a terminal.
func (p pipe) Fd() uintptr { return p.file.Fd() }
