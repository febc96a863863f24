package project

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/speclint/speclint/internal/repo"
	"github.com/speclint/speclint/lint"
)

// WriteBaseline lints the project and records every finding in the baseline. It returns the file's name, and the number of
// findings. Unless Options.Baseline names the file, it must already be a baseline in the repository, and the whole project
// must be linted.
func (p *Project) WriteBaseline(ctx context.Context) (file string, findings int, err error) {
	l, err := p.newLinter(ctx, LintOptions{NoFixes: true}, func() (*lint.Baseline, error) { return nil, p.checkBaselineMayBeWritten() })
	if err != nil {
		return "", 0, err
	}
	result, err := l.lint(ctx)
	if err != nil {
		return "", 0, err
	}
	file = p.config.Baseline
	// Findings in the rest of the repository would be dropped, and come back as new.
	if p.opts.Baseline == "" && result.Rendered.partial {
		return "", 0, fmt.Errorf("%s is the baseline of the whole repository, and only part was linted; "+
			"to replace it anyway, add --baseline %[1]s", file)
	}
	if err := lint.WriteBaseline(repo.Absolute(p.files.dir, file), result.Report); err != nil {
		return "", 0, p.withBaselineName(err)
	}
	return file, len(result.Report.Findings), nil
}

// configuredBaseline reads the known findings. It returns nil if no baseline is configured.
func (p *Project) configuredBaseline() (*lint.Baseline, error) {
	if p.config.Baseline == "" {
		return nil, nil
	}
	baseline, err := lint.ReadBaseline(repo.Absolute(p.files.dir, p.config.Baseline))
	if err != nil {
		return nil, p.withBaselineName(err)
	}
	return baseline, nil
}

// checkBaselineMayBeWritten keeps the configuration, which may come from a stranger, from choosing a file to write.
// It may only name a baseline that already exists in the repository.
func (p *Project) checkBaselineMayBeWritten() error {
	file := p.config.Baseline
	switch {
	case file == "":
		return errors.New("--write-baseline needs a file; add --baseline FILE")
	case p.opts.Baseline != "":
		return nil
	}
	if _, err := p.configuredBaseline(); err != nil || !p.files.mayQuote(file) {
		return fmt.Errorf("%s names %s, which is not yet a baseline in this repository; to write it, add --baseline %[2]s",
			p.config.File, file)
	}
	return nil
}

// withBaselineName makes an error name the baseline as the user did, and not by its absolute path.
func (p *Project) withBaselineName(err error) error {
	file := p.config.Baseline
	return errors.New(strings.ReplaceAll(err.Error(), repo.Absolute(p.files.dir, file), file))
}
