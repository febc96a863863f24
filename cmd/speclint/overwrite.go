package main

import (
	"fmt"
	"io"
	"os"
	"regexp"

	"github.com/speclint/speclint/internal/repo"
)

// refuseToOverwriteInputs returns an error if an output would replace a file that the options or the configuration name.
// It is called before the run, so that no time is lost.
func (s *session) refuseToOverwriteInputs() error {
	return s.refuseOutputs(func(out output) bool { return s.project.IsInput(out.file) })
}

// refuseToOverwriteSources returns an error if an output would replace a file that the run has read. An earlier report is
// the exception: it is read only because it lies in a linted directory, and running a command twice must work.
func (s *session) refuseToOverwriteSources() error {
	return s.refuseOutputs(func(out output) bool {
		return s.project.HasRead(out.file) && !isEarlierOutput(repo.Absolute(s.dir, out.file), out.format)
	})
}

func (s *session) refuseOutputs(isProtected func(output) bool) error {
	for _, out := range s.flags.outputs.asked {
		if out.file != "" && isProtected(out) {
			return fmt.Errorf("--format %s=%s would overwrite an input of this run; name another file", out.format, out.file)
		}
	}
	return nil
}

// reportStart matches how a report starts, in each format of each command.
const reportStart = `^(?:` +
	`\{\s*"version": 1,\s*"(?:findings": \[\s*(?:\]|\{\s*"rule")|diffs"|layouts"|sizings"|rules"|tests")` +
	`|\{\s*"\$schema": ?"[^"]*sarif` +
	`|::(?:error|warning|notice) ` +
	`|\[\s*(?:\]\s*$|\{\s*"description":.*\s*"check_name")` +
	`|<\?xml[^>]*>\s*<testsuites name="speclint"` +
	`|## (?:speclint|What this change deploys)\n` +
	`|(?:error|warning|note)\[[^\]]+\]: |skipped |\d+ errors?, \d+ warnings?, ` +
	`|No object changes|not compared: |[^\n]+\n[-+~!] [A-Z]\w*/` +
	`)`

// isEarlierOutput reports whether a file is one that speclint wrote.
func isEarlierOutput(path, format string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, 8<<10))
	pattern := reportStart
	switch format {
	case "inventory":
		pattern = `^apiVersion: speclint/v1\nkind: Inventory\n`
	case "github": // it writes nothing if there are no findings
		pattern += `|^$`
	}
	return err == nil && regexp.MustCompile(pattern).Match(start)
}
