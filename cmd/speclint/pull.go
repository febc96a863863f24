package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/pflag"

	"github.com/speclint/speclint/cmd/speclint/internal/draw"
	"github.com/speclint/speclint/cmd/speclint/internal/term"
	"github.com/speclint/speclint/project"
)

func pullFlags(set *pflag.FlagSet, f *flags) {
	set.BoolVar(&f.pull.List, "list", false, "print what would be fetched, and fetch nothing")
	listFlag(set, &f.pull.AllowHosts, "allow-host", "", "`HOST`: contact only these hosts, even private ones")
	set.StringVar(&f.pull.Since, "since", "", "`REF`: fetch what lint --since REF needs")
	set.BoolVar(&f.project.Changed, "changed", false, "treat PATHs as the files that a commit changes")
	listingFlags(set, f)
}

func runPull(ctx context.Context, s *session) error {
	p, err := s.open(s.operands)
	if err != nil {
		return err
	}
	result, err := p.Pull(ctx, s.flags.pull)
	if err != nil {
		return err
	}
	err = s.emitListing(result, func(w io.Writer, _ draw.Options) error { return writePulled(w, result.Sources, s.flags.pull.List) })
	for _, warning := range result.Warnings {
		s.warn("%s", warning)
	}
	for _, source := range result.Sources {
		if source.Error != "" {
			s.warn("%s", term.Escape(pullFailure(source)))
			err = cmp.Or(err, errFindings)
		}
	}
	return err
}

// writePulled prints a line for each source. A list has nothing else, so that other programs can read it.
func writePulled(w io.Writer, sources []project.PulledSource, list bool) error {
	var text strings.Builder
	counts := map[string]int{}
	for _, source := range sources {
		counts[string(source.Status)]++
		line := source.String()
		if source.Resolved != "" && source.Resolved != source.Version {
			line += " (" + shortened(source.Resolved) + ")"
		}
		if !list {
			line = fmt.Sprintf("%-8s %s", source.Status, line)
		}
		text.WriteString(term.Escape(line) + "\n")
	}
	switch {
	case list:
	case len(sources) == 0:
		text.WriteString("There is nothing to pull.\n")
	default:
		fmt.Fprintf(&text, "%d fetched, %d already in the cache, %d failed\n", counts["fetched"], counts["cached"], counts["failed"])
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func pullFailure(source project.PulledSource) string {
	message := fmt.Sprintf("cannot pull %s: %s", source.Remote, source.Error)
	if source.Resolved != "" {
		message += "; what was pulled earlier stays in use"
	}
	if len(source.Files) > 0 {
		message = source.Files[0] + ": " + message
	}
	return message
}

// shortened cuts a commit or a digest down to what tells it from others. It leaves a version whole.
func shortened(resolved string) string {
	if strings.Contains(resolved, ".") {
		return resolved
	}
	const digits = 12
	return resolved[:min(len(resolved), strings.IndexByte(resolved, ':')+1+digits)]
}
