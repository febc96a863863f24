package fix

import (
	"slices"
	"strconv"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/fault"
)

// smallestQuorum is the least number of replicas of which a majority is left when one fails.
const smallestQuorum = 3

// wanted returns the number of replicas that the fault's scenario asks for.
func (p *problem) wanted() int {
	w := p.fault.Workload
	switch {
	case p.fault.Scenario == finding.Scale && w.Autoscaler != nil:
		return w.Autoscaler.Max
	case p.fault.Want != nil:
		return max(w.Replicas, *p.fault.Want)
	}
	return w.Replicas
}

// replicaRemedies ask for fewer replicas. That is no way to keep more of them through a loss, or to keep them apart.
func (p *problem) replicaRemedies() []remedy {
	w := p.fault.Workload
	// To cut more than half, of more than a few, is to run something else.
	cause, now, least := w.ReplicasCause, w.Replicas, max(1, min(w.Replicas-2, (w.Replicas+1)/2))
	switch name := p.fault.Scenario; {
	case name == finding.ZoneLoss || name == finding.NodeLoss || p.concentrated():
		return nil
	case name == finding.Scale && w.Autoscaler != nil:
		cause, now, least = w.Autoscaler.MaxCause, w.Autoscaler.Max, max(w.Replicas, 1)
	case name != finding.Install:
		// One replica would pass many a test of availability, by having none.
		least = max(least, 2)
	}
	if !isCount(cause, now) {
		return nil
	}
	at, first := p.current.fieldOf(cause), 1
	if p.fault.Fit != nil && (p.fault.Scenario == finding.Install || p.fault.Scenario == finding.Scale) {
		first = max(1, now-*p.fault.Fit)
	}
	return []remedy{sizedRemedy(at.topic(), drops, first, now-least, func(n int) candidate {
		lower := propose(drops, at.setCount(now-n), "lower %s from %d to %d", at.name(), now, now-n)
		lower.staysAvailable = p.fault.Scenario != finding.Scale && now-n >= smallestQuorum
		return lower
	})}
}

// isCount reports whether a cause is a field that gives a count as it is. For a kind that has none, it is the whole spec,
// and an operator may work the count out from a field, such as a job's parallelism.
func isCount(cause fault.Cause, count int) bool {
	if cause.Object == nil || len(cause.Path) < 2 {
		return false
	}
	written := cause.Object.Lookup(cause.Path...)
	return yamlfile.IsNull(written) || written.Value == strconv.Itoa(count)
}

// setCount is set for a number that may be in an annotation, where it must be a string.
func (f field) setCount(count int) edit {
	if slices.Contains(f.path, "annotations") {
		return f.set(strconv.Itoa(count))
	}
	return f.set(count)
}
