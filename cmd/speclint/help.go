package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/pflag"

	"github.com/speclint/speclint/cmd/speclint/internal/term"
)

// overview prints the help that fits a terminal of 80 by 24.
func overview(w io.Writer) error {
	var rows [][]string
	for i, c := range commands() {
		if i == 0 {
			c.name = "[lint]"
		}
		rows = append(rows, []string{"  " + c.name + " " + c.operands, c.summary})
	}
	_, err := fmt.Fprintf(w, `speclint checks that Kubernetes manifests will run on your cluster.

  speclint ./charts -i nodes.yaml      lint against the nodes in a file
  speclint shop -f prod.yaml --fix     render with values, apply checked fixes
  speclint --since main --format json  report only what this branch brings

%s

A PATH is a directory, a file, a packaged chart, or - for standard input.
Exit status: 0 if clean, 1 for findings, 2 if speclint could not run.
For a command's flags: speclint lint --help
`, strings.Join(term.Table(rows), "\n"))
	return err
}

// help prints a command's examples and all its flags.
func (c command) help(w io.Writer) error {
	lines := []string{c.usage(), strings.ToUpper(c.summary[:1]) + c.summary[1:] + "."}
	if len(c.examples) > 0 {
		lines = append(lines, "", "  "+strings.Join(c.examples, "\n  "))
	}
	var rows [][]string
	c.flagSet(&flags{}).VisitAll(func(flag *pflag.Flag) {
		short := "      "
		if flag.Shorthand != "" {
			short = "  -" + flag.Shorthand + ", "
		}
		value, usage := pflag.UnquoteUsage(flag)
		name := short + "--" + flag.Name + " " + value
		for _, line := range term.Wrap(strings.Fields(strings.TrimPrefix(usage, value+": ")), " ", 49) {
			rows = append(rows, []string{name, line})
			name = ""
		}
	})
	if rows != nil {
		lines = append(append(lines, ""), term.Table(rows)...)
	}
	_, err := fmt.Fprintln(w, strings.Join(lines, "\n"))
	return err
}
