package lint

import (
	"fmt"
	"strings"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/workload"
)

// What a manifest is linted with when nobody says where it is installed, or as which release.
const defaultNamespace, defaultRelease = "default", "release-name"

// A runningWorkload is a workload that has pods in the inventory.
type runningWorkload struct {
	namespace string
	cluster.Owner
}

func runningWorkloads(c *cluster.Cluster) []runningWorkload {
	var running []runningWorkload
	seen := map[runningWorkload]bool{}
	for _, pod := range c.Pods {
		if r := (runningWorkload{pod.Namespace, pod.Owner}); !seen[r] {
			seen[r], running = true, append(running, r)
		}
	}
	return running
}

// downgradeIfAlreadyRunning turns an error into a warning if the inventory seems to run the workload already, in another
// namespace or as another release. Its pods are then counted twice, which may be all that is wrong.
func (i *Inventory) downgradeIfAlreadyRunning(f *fault.Fault, w *workload.Workload) {
	suffix, unnamed := strings.CutPrefix(w.Owner.Name, defaultRelease+"-")
	if f.Severity != finding.Error || !unnamed && w.Pod.Namespace != defaultNamespace {
		return
	}
	hint := ""
	for _, r := range i.running() {
		release, alike := strings.CutSuffix(r.Name, "-"+suffix)
		switch {
		case r.Kind != w.Owner.Kind:
		case r.Name == w.Owner.Name && r.namespace == w.Pod.Namespace:
			return
		case hint != "":
		case r.Name == w.Owner.Name:
			hint = fmt.Sprintf("%s/%s in namespace %s; if that is this one, pass --namespace %[3]s", r.Kind, r.Name, r.namespace)
		case unnamed && alike:
			hint = fmt.Sprintf("%s/%s in namespace %s; if that is this one, pass --namespace %[3]s --release %s",
				r.Kind, r.Name, r.namespace, release)
		}
	}
	if hint != "" {
		f.Severity = finding.Warning
		f.Details = append([]string{"the inventory already runs " + hint + ", or its pods count twice"}, f.Details...)
	}
}
