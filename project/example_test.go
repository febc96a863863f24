package project_test

import (
	"context"
	"fmt"
	"log"

	"github.com/speclint/speclint/project"
)

// The directory holds a .speclint.yaml that names an inventory and a values file.
func Example() {
	p, err := project.Open("testdata/shop", project.Options{})
	if err != nil {
		log.Fatal(err)
	}
	result, err := p.Lint(context.Background(), project.LintOptions{})
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range result.Report.Findings {
		fmt.Printf("%s:%d: %s[%s]\n", f.File, f.Line, f.Severity, f.Rule)
	}
	// Output: prod.yaml:1: error[unschedulable]
}
