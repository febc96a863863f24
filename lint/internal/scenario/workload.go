package scenario

import (
	"cmp"
	"hash/fnv"
	"maps"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/placement"
	"github.com/speclint/speclint/lint/internal/workload"
	"github.com/speclint/speclint/render/manifest"
)

// A workloadState is a workload together with what the simulation has found about it so far.
type workloadState struct {
	*workload.Workload
	// title names the workload in messages, and differs from every other workload's.
	title string
	pod   *placement.Pod
	// previous is the workload in the revision that runs now, if one is given and has it.
	previous *workload.Workload
	// want is the number of pods at install, and running the number that the later scenarios start from.
	want, running int
	// refused says that a quota refuses the workload's pods. failed says that it cannot be installed, for any reason.
	refused, failed bool
	// preempts says that it is installed only by evicting pods of the inventory.
	preempts bool
	// nodes has the node of each pod of a DaemonSet that is placed first.
	nodes []int

	records map[finding.Scenario]*record
	advice  []Fault
}

// A record is an outcome with its fault, if it is to be reported.
type record struct {
	Outcome
	fault *Fault
}

func (sim *simulation) addWorkloads() {
	sim.stateOf = map[*workload.Workload]*workloadState{}
	previous := placedIn(sim.options.Previous)
	for _, w := range sim.set.Workloads {
		if w.Unplaced != "" {
			continue
		}
		m := &workloadState{
			Workload: w,
			pod:      revision(w, "current"),
			previous: previous[identityOf(w)],
			want:     w.Replicas,
			records:  map[finding.Scenario]*record{},
		}
		if w.Controller == workload.DaemonSet {
			m.want, _ = sim.snapshot.Wanted(m.pod)
		}
		m.running = m.want
		m.note(Outcome{Scenario: finding.Install, Verdict: finding.Holds, Fit: m.want, Want: m.want}, nil)
		sim.workloads, sim.stateOf[w] = append(sim.workloads, m), m
	}
	assignTitles(sim.workloads)
	slices.SortStableFunc(sim.workloads, func(a, b *workloadState) int {
		return cmp.Or(cmp.Compare(b.Pod.Priority, a.Pod.Priority), cmp.Compare(a.Pod.Namespace, b.Pod.Namespace),
			cmp.Compare(a.Object.Name, b.Object.Name), cmp.Compare(a.Object.Kind, b.Object.Kind))
	})
}

// assignTitles names each workload by its object. It uses the pods' owner if one object makes several workloads, and adds
// the namespace if two would have the same title.
func assignTitles(workloads []*workloadState) {
	ofObject, ofTitle := map[*manifest.Object]int{}, map[string]int{}
	for _, w := range workloads {
		ofObject[w.Object]++
	}
	for _, w := range workloads {
		w.title = w.Workload.String()
		if w.Group != "" {
			w.title += " (" + w.Group + ")"
		} else if ofObject[w.Object] > 1 {
			w.title = w.Owner.Kind + "/" + w.Owner.Name
		}
		ofTitle[w.title]++
	}
	for _, w := range workloads {
		if ofTitle[w.title] > 1 {
			w.title += " in " + w.Pod.Namespace
		}
	}
}

func (w *workloadState) String() string { return w.title }

// revision returns a workload's pod with the label by which its controller tells one revision from another.
func revision(w *workload.Workload, name string) *placement.Pod {
	pod, hash := *w.Pod, name+"-"+w.Owner.Name+w.Group
	pod.Labels = map[string]string{}
	maps.Copy(pod.Labels, w.Pod.Labels)
	switch {
	case w.Object.Kind == "Rollout":
		pod.Labels["rollouts-pod-template-hash"] = shortLabel(hash)
	case w.Controller == workload.Deployment:
		pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey] = shortLabel(hash)
	case w.Controller == workload.StatefulSet || w.Controller == workload.DaemonSet:
		pod.Labels[appsv1.ControllerRevisionHashLabelKey] = shortLabel(hash)
	}
	return placement.NewPod(&pod, w.Volumes, w.Controller == workload.DaemonSet)
}

// shortLabel returns a valid label value that stands for a text.
func shortLabel(text string) string {
	sum := fnv.New64a()
	_, _ = sum.Write([]byte(text)) // a hash never fails
	return strconv.FormatUint(sum.Sum64(), 36)
}

// note records the workload's outcome in a scenario, and replaces any earlier one.
func (w *workloadState) note(outcome Outcome, fault *Fault) {
	outcome.Workload = w.Workload
	w.records[outcome.Scenario] = &record{outcome, fault}
}

func (w *workloadState) verdict(name finding.Scenario) finding.Verdict {
	if r := w.records[name]; r != nil {
		return r.Verdict
	}
	return ""
}

// placedFirst reports whether the workload is a DaemonSet that is placed before all others. A DaemonSet with a pod affinity
// is not, since it needs other pods to run first.
func (w *workloadState) placedFirst() bool {
	return w.Controller == workload.DaemonSet && w.Phase == workload.Release && !w.pod.HasPodAffinity()
}

// replaced reports whether a controller makes a new pod, on any node, for one that is deleted.
func (w *workloadState) replaced() bool {
	return w.Controller != workload.DaemonSet && w.Controller != workload.Pod
}

// scales reports whether the workload has the scale subresource.
func (w *workloadState) scales() bool { return w.replaced() && w.Controller != workload.Job }

func podsOf(workloads []*workloadState) []*placement.Pod {
	pods := make([]*placement.Pod, len(workloads))
	for i, w := range workloads {
		pods[i] = w.pod
	}
	return pods
}

// An identity identifies a workload across revisions.
type identity struct {
	kind, namespace string
	owner           cluster.Owner
}

func identityOf(w *workload.Workload) identity {
	return identity{w.Object.Kind + "/" + w.Group, w.Pod.Namespace, w.Owner}
}

// placedIn returns the workloads of a set that are placed. The set may be nil.
func placedIn(set *workload.Set) map[identity]*workload.Workload {
	placed := map[identity]*workload.Workload{}
	if set != nil {
		for _, w := range set.Workloads {
			if w.Unplaced == "" {
				placed[identityOf(w)] = w
			}
		}
	}
	return placed
}
