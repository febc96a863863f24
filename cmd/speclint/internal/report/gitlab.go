package report

import (
	"io"

	"github.com/speclint/speclint/cmd/speclint/internal/term"
	"github.com/speclint/speclint/lint/finding"
)

type gitlabIssue struct {
	Description string         `json:"description"`
	CheckName   string         `json:"check_name"`
	Fingerprint string         `json:"fingerprint"`
	Severity    string         `json:"severity"`
	Location    gitlabLocation `json:"location"`
}

type gitlabLocation struct {
	Path  string `json:"path"`
	Lines struct {
		Begin int `json:"begin"`
	} `json:"lines"`
}

// writeGitLab writes a Code Quality report.
func writeGitLab(w io.Writer, run *Run) error {
	severities := map[finding.Severity]string{finding.Error: "critical", finding.Warning: "minor", finding.Note: "info"}
	issues := make([]gitlabIssue, len(run.Findings))
	for i, f := range run.Findings {
		issues[i] = gitlabIssue{
			Description: term.Escape(f.Message), CheckName: f.Rule, Fingerprint: f.Fingerprint, Severity: severities[f.Severity],
		}
		issues[i].Location.Path = run.fromRoot(f.File)
		issues[i].Location.Lines.Begin = max(f.Line, 1)
	}
	return JSON(w, issues)
}
