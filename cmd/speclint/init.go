package main

import (
	"context"
	"fmt"
	"io"

	"github.com/speclint/speclint/cmd/speclint/internal/report"
	"github.com/speclint/speclint/cmd/speclint/internal/term"
	"github.com/speclint/speclint/internal/atomicfile"
	"github.com/speclint/speclint/internal/repo"
	"github.com/speclint/speclint/project"
)

func runInit(ctx context.Context, s *session) error {
	starter, err := project.NewStarter(ctx, s.dir, project.Options{Progress: s.progress.count})
	if err != nil {
		return err
	}
	s.progress.stop()
	if err := atomicfile.Write(repo.Absolute(s.dir, starter.Name), starter.Content); err != nil {
		return err
	}
	text := fmt.Sprintf("Wrote %s, for %s.\n\n", starter.Name, report.Units(starter.Units))
	for _, line := range starter.Advice {
		text += term.Escape(line) + "\n"
	}
	_, err = io.WriteString(s.stdout, text)
	return err
}
