//go:build conformance

package conformance

import (
	"flag"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/internal/cases"
	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/render/manifest"
)

var karpenterCases = flag.Int("karpenter-random", 100, "the number of random cases to play on Karpenter")

// isolatedKey is set in the environment of a test that runs in a network namespace of its own.
const isolatedKey = "SPECLINT_CONFORMANCE_ISOLATED"

func TestKarpenter(t *testing.T) {
	if os.Getenv(isolatedKey) == "" {
		runIsolated(t)
		return
	}
	k := newKarpenter(t)
	t.Run("written", func(t *testing.T) {
		var written []testCase
		for _, recorded := range recordedCases(t, cases.Karpenter) {
			written = append(written, recorded.testCase)
		}
		k.checkCases(t, written)
	})
	t.Run("random", func(t *testing.T) {
		drawn := make([]testCase, *karpenterCases)
		for i := range drawn {
			drawn[i] = generateForKarpenter(t, liveSeeds+*firstSeed+i)
		}
		k.checkCases(t, drawn)
	})
}

// runIsolated runs the test again in a network namespace that has only loopback, since Karpenter listens on every address.
func runIsolated(t *testing.T) {
	t.Helper()
	args := slices.Concat([]string{"--net", "--map-root-user", "sh", "-c", `ip link set lo up && exec "$@"`, "sh"}, os.Args)
	if flag.Lookup("test.run").Value.String() == "" {
		args = append(args, "-test.run=^TestKarpenter$")
	}
	command := exec.CommandContext(t.Context(), "unshare", args...)
	command.Env, command.Stdout, command.Stderr = append(os.Environ(), isolatedKey+"=1"), t.Output(), t.Output()
	if err := command.Run(); err != nil {
		t.Fatalf("%v; this test needs Linux, with unshare, ip and karpenter on PATH", err)
	}
}

// checkCases plays each case that has a verdict of holds or always. No run can contradict a verdict of possible.
func (k *karpenter) checkCases(t *testing.T, all []testCase) {
	t.Helper()
	tally := map[string]int{}
	for _, tc := range all {
		t.Run(tc.name, func(t *testing.T) {
			p, valid := predict(t, tc)
			if !valid || p.refused {
				t.Fatalf("the case is not valid:\n%s", tc)
			}
			tally[fmt.Sprint("install ", p.install)]++
			if tc.scenario != finding.Install && p.install == finding.Holds {
				tally[fmt.Sprint(tc.scenario, " ", p.verdicts.worst())]++
			}
			if p.install == finding.Possible {
				return
			}
			// Karpenter tries a Pending pod again every 10 seconds. On a busy machine it may take longer.
			surprise, stuck := contradiction(p, k.play(t, tc, 22*time.Second))
			if stuck {
				t.Log("playing again:", surprise)
				surprise, _ = contradiction(p, k.play(t, tc, time.Minute))
			}
			if surprise != "" {
				t.Errorf("%s\n%s\n%s", surprise, k.describeNodes(t), tc)
			}
		})
	}
	t.Log(tally)
}

func (k *karpenter) play(t *testing.T, tc testCase, patience time.Duration) observation {
	t.Helper()
	c := k.client.in(t)
	tc.inventory = k.restart(c, tc.inventory)
	tc.app = slices.Clone(tc.app)
	for i, o := range tc.app {
		tc.app[i] = forKwok(t, o)
	}
	live := &liveRun{client: c, testCase: tc, patience: patience, want: map[string]int{}}
	live.tendNodes = func() string { return k.boot(c) }
	o := observation{installed: live.install(), succeeded: map[string]bool{}}
	if !o.installed {
		return o
	}
	switch tc.scenario {
	case finding.Rollout:
		rolled := live.workloads[slices.IndexFunc(live.workloads, func(w *manifest.Object) bool { return w.Kind != "DaemonSet" })]
		o.succeeded[rolled.Name] = live.rollOutOne(rolled)
	case finding.Scale:
		o.succeeded[""] = live.scale()
	case finding.Drain:
		// Only one node is drained. If that works while other nodes have pods, it says nothing against a verdict of always.
		if drained, only := live.drainFullestNode(); !drained || only {
			o.succeeded[""] = drained
		}
	}
	return o
}

// drainFullestNode drains the node with the most pods, and reports whether that ends and whether no other node had any.
func (live *liveRun) drainFullestNode() (drained, only bool) {
	pods, nodes := list[corev1.Pod](live.client, podsURL), list[corev1.Node](live.client, nodesURL)
	podsOn := func(node corev1.Node) int { return len(movable(pods, []corev1.Node{node})) }
	fullest := slices.MaxFunc(nodes, func(a, b corev1.Node) int { return podsOn(a) - podsOn(b) })
	_, cordon := disruption(finding.Drain)
	live.do(http.MethodPatch, nodesURL+"/"+fullest.Name, `{"spec": {"unschedulable": true}}`)
	live.taint([]corev1.Node{fullest}, cordon)
	return live.vacate([]corev1.Node{fullest}), podsOn(fullest) == len(movable(pods, nodes))
}

func (k *karpenter) describeNodes(t *testing.T) (lines []string) {
	t.Helper()
	c := k.client.in(t)
	pods := list[corev1.Pod](c, podsURL)
	for _, node := range list[corev1.Node](c, nodesURL) {
		lines = append(lines, fmt.Sprintf("%s in %s with %d pods;", node.Labels[corev1.LabelInstanceTypeStable],
			node.Labels[corev1.LabelTopologyZone], len(movable(pods, []corev1.Node{node}))))
	}
	return lines
}
