package main

import (
	"path/filepath"
	"slices"
	"time"

	"github.com/speclint/speclint/cmd/speclint/internal/term"
	"github.com/speclint/speclint/project"
)

// A session is one command being carried out.
type session struct {
	process
	flags    flags
	operands []string
	progress *progress
	// project is set once the command has opened it.
	project *project.Project
}

func (s *session) start() {
	// Findings name files relative to the real directory, with its links resolved.
	if resolved, err := filepath.EvalSymlinks(s.dir); err == nil {
		s.dir = resolved
	}
	if term.Columns(s.stderr) > 0 && !slices.Contains(s.operands, "-") {
		s.progress = startProgress(s.stderr, time.Second)
		s.stderr = erasing{s.stderr}
	}
}

// open opens the project in the working directory, with the flags laid over its configuration, to work on paths.
func (s *session) open(paths []string) (*project.Project, error) {
	opts := s.flags.project
	opts.Paths, opts.Stdin, opts.Progress, opts.LoadPolicies = paths, s.stdin, s.progress.count, s.loadPolicies
	p, err := project.Open(s.dir, opts)
	if err != nil {
		return nil, err
	}
	s.project = p
	if err := s.refuseToOverwriteInputs(); err != nil {
		return nil, err
	}
	return p, nil
}
