package fix

import (
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/workload"
)

// priorityRemedies let a DaemonSet's pod push others aside.
func (p *problem) priorityRemedies() []remedy {
	if p.fault.Rule != fault.DaemonSetStarved || p.fault.Workload.Controller != workload.DaemonSet {
		return nil
	}
	const class = "system-node-critical"
	at := p.spec("priorityClassName")
	return remediesOn(at, propose(keeps, at.set(class),
		"give %s a higher priority, such as priorityClassName: %s", p.fault.Workload, class))
}
