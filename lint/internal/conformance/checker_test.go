package conformance

import (
	"strings"
	"testing"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/inventory"
	"github.com/speclint/speclint/lint/internal/scenario"
	"github.com/speclint/speclint/lint/internal/workload"
)

// A prediction is what speclint says of a case.
type prediction struct {
	install  finding.Verdict
	verdicts verdicts
	// failed has the outcomes of the install that do not hold.
	failed []scenario.Outcome
	// refused is set when a manifest or a pod is refused, or left to a scheduler that the cluster lacks.
	refused bool
}

// predict reports false if the case's inventory is not valid.
func predict(tb testing.TB, c testCase) (prediction, bool) {
	tb.Helper()
	cluster, _, err := inventory.Read(tb.Context(), []string{"-"}, inventory.Options{Stdin: strings.NewReader(documents(c.inventory))})
	if err != nil {
		return prediction{}, false
	}
	set := workload.Build(c.app, cluster, workload.Options{})
	result, err := scenario.NewSimulator(cluster).Simulate(tb.Context(), set, scenario.Options{Only: []finding.Scenario{c.scenario}})
	must(tb, err)
	p := prediction{install: finding.Holds, verdicts: verdicts{}}
	for _, f := range set.Faults {
		p.refused = p.refused || f.Severity != finding.Note
	}
	for _, w := range set.Workloads {
		p.refused = p.refused || w.Unplaced != ""
	}
	for _, outcome := range result.Outcomes {
		if outcome.Scenario == finding.Install && outcome.Verdict != finding.Holds {
			p.install, p.failed = worse(p.install, outcome.Verdict), append(p.failed, outcome)
		}
		if outcome.Scenario == c.scenario {
			key := ""
			if c.scenario == finding.Rollout {
				key = outcome.Workload.Object.Name
			}
			p.verdicts[key] = worse(p.verdicts.of(key), outcome.Verdict)
		}
	}
	return p, true
}

// of gives Holds for a scenario that does not apply.
func (all verdicts) of(key string) finding.Verdict { return worse(finding.Holds, all[key]) }
