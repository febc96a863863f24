package main

import (
	"context"
	"errors"
	"strings"

	"github.com/speclint/speclint/cmd/speclint/internal/term"
	"github.com/speclint/speclint/project"
)

func runInventory(ctx context.Context, s *session) error {
	files := s.operands
	if len(files) == 0 {
		if term.IsTerminal(s.stdin) {
			return errors.New("name a file, or pipe one in: kubectl get nodes -o yaml | speclint inventory")
		}
		files = []string{"-"}
	}
	s.flags.project.Inventory = files
	p, err := s.open(nil)
	if err != nil {
		return err
	}
	inventory, err := p.Inventory(ctx)
	if err != nil {
		return err
	}
	s.progress.stop()
	for _, note := range inventory.Notes() {
		s.warn("%s", term.Escape(note))
	}
	text, err := inventory.YAML()
	if err != nil {
		return err
	}
	_, err = s.stdout.Write(text)
	return err
}

// hintAtInventory points out linted files that describe nodes, since they are used as the inventory only when asked.
func (s *session) hintAtInventory(rendered *project.Rendered) {
	if rendered.Inventory != nil {
		return
	}
	if files := rendered.NodeFiles(); len(files) > 0 {
		s.warn("nodes are described in %s, and were not used; to check against them, add: -i %s",
			term.Count(len(files), "file"), strings.Join(files, " -i "))
	}
}
