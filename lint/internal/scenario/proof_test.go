package scenario_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/scenario"
)

var (
	proofSeeds     = flag.Int("seeds", 90, "the number of random cases on which the shortcuts are held against the exact search")
	firstProofSeed = flag.Int("first-seed", 0, "the seed of the first of those cases")
)

// A shapeGenerator draws small cases of the shapes that the proofs were written for, near the sizes at which they fail.
type shapeGenerator struct{ *rand.Rand }

func choose[T any](g shapeGenerator, choices ...T) T { return choices[g.IntN(len(choices))] }

// inventory draws a cluster. With dedicated, it also has a tainted pool for the database.
func (g shapeGenerator) inventory(growth int, dedicated bool) string {
	counts := choose(g, "count: 3", "count: 4", "count: 5", "count: 6", "count: 6")
	fields := fmt.Sprintf("%s, zones: %s, allocatable: {cpu: %d}", counts, choose(g, "[a, b, c]", "[a, b, c]", "[a, b]"),
		choose(g, 1, 2, 2, 8))
	var data []string
	if dedicated {
		data = []string{choose(g, "count: 3", "count: 4", "count: 3, max: 5") +
			", zones: [a, b, c], labels: {pool: data}, taints: ['data:NoSchedule']"}
	}
	text := pools(append(data, fields)...)
	switch growth {
	case 1:
		text = pools(append(data, fmt.Sprintf("%s, max: %d", fields, choose(g, 7, 8, 9, 10, 12)))...)
	case 2:
		text = pools(choose(g, "count: 1, zones: [a]", "count: 3, zones: [a, b, c]") + choose(g, "", ", taints: ['system:NoSchedule']"))
		text += g.nodePool("default", "[]")
		if dedicated {
			text += g.nodePool("data", "[{key: data, effect: NoSchedule}]")
		}
	}
	return text + zonalClass("WaitForFirstConsumer")
}

func (g shapeGenerator) nodePool(name, taints string) string {
	return object("karpenter.sh/v1", "NodePool", name, fmt.Sprintf(`spec: {limits: {cpu: %d}, template: {metadata: {labels: {pool: %s}},
 spec: {taints: %s, requirements: [
  {key: %s, operator: In, values: %s}, {key: karpenter.sh/capacity-type, operator: In, values: [on-demand]},
  {key: node.kubernetes.io/instance-type, operator: In, values: [m5.large, %s]}]}}}`,
		choose(g, 4, 8, 12, 16, 24, 40), name, taints, zone, choose(g, "[a, b, c]", "[a, b, c]", "[a, b]"),
		choose(g, "m5.xlarge", "m5.2xlarge")))
}

// constraints returns a workload's spreads and affinities. target, if set, names the workload that it must share a zone with.
func (g shapeGenerator) constraints(name, target string, apart bool) string {
	var all, affinities []string
	more := choose(g, "", "", ", nodeTaintsPolicy: Honor", ", nodeTaintsPolicy: Honor, matchLabelKeys: [pod-template-hash]")
	for _, key := range choose(g, nil, []string{zone}, []string{zone}, []string{zone, host}, []string{host}) {
		all = append(all, fmt.Sprintf("{maxSkew: %d, whenUnsatisfiable: %s, labelSelector: {matchLabels: {app: %s}}, topologyKey: %s%s}",
			choose(g, 1, 1, 2), choose(g, "DoNotSchedule", "DoNotSchedule", "DoNotSchedule", "DoNotSchedule", "ScheduleAnyway"), name,
			key, more))
	}
	if g.IntN(5) == 0 || apart {
		affinities = append(affinities, "podAntiAffinity: "+term(name, host))
	}
	if target != "" {
		affinities = append(affinities, "podAffinity: "+term(target, zone))
	}
	return fmt.Sprintf("topologySpreadConstraints: [%s], affinity: {%s}", strings.Join(all, ", "), strings.Join(affinities, ", "))
}

func (g shapeGenerator) objects(dedicated bool) []any {
	web := app{replicas: 2 + g.IntN(6), cpu: choose(g, "100m", "500m", "900m")}
	web.spec = choose(g, "", "strategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}",
		"strategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 1}}")
	db := app{name: "db", kind: "StatefulSet", replicas: choose(g, 2, 3, 3), cpu: choose(g, "100m", "900m"),
		pod: g.constraints("db", "", dedicated && g.IntN(3) > 0), spec: choose(g, "", claimTemplate("ebs"))}
	if dedicated {
		db.pod += ", nodeSelector: {pool: data}, tolerations: [{key: data, operator: Exists}]"
	}
	objects := []any{budget("web", "maxUnavailable: 1")}
	switch g.IntN(5) {
	case 0, 1:
		web.pod = g.constraints("web", "", false)
	case 2: // unrelated, so that the two only compete for room
		web.pod, web.replicas = g.constraints("web", "", false), min(web.replicas, 4)
		objects = append(objects, db)
	default:
		web.pod, web.replicas = g.constraints("web", "db", false), min(web.replicas, 4)
		objects = append(objects, db, budget("db", "maxUnavailable: 1"))
	}
	return append(objects, web, autoscaler("web", web.replicas, web.replicas+1+g.IntN(3)))
}

// TestShortcutsAgreeWithTheExactSearch holds the proofs, bounds, slices and packings against a search of the same model. The
// package conformance holds that model against an independent one.
func TestShortcutsAgreeWithTheExactSearch(t *testing.T) {
	const steps = 60_000
	proved, compared := map[finding.Scenario]int{}, 0
	seeds := []int{
		371,  // Karpenter keeps trying a lost zone
		1523, // Karpenter tries only the emptiest zone, which lacks the target of the pod's affinity
		1618, // the followers of an affinity fit in one zone only with new nodes
	}
	for i := range *proofSeeds {
		seeds = append(seeds, *firstProofSeed+i)
	}
	for _, seed := range seeds {
		g := shapeGenerator{rand.New(rand.NewPCG(uint64(seed), 0))}
		dedicated := seed%4 == 0
		inventory, objects := g.inventory(seed%3, dedicated), g.objects(dedicated)
		c := readCluster(t, inventory)
		set, options := build(t, c, objects...), scenario.Options{Steps: steps, NoAdvice: true}
		searched := play(t, c, set, scenario.WithoutShortcuts(options))
		complete := searched.Steps < steps/2 // so that no search can have stopped early
		differ := func(what string, o, exact scenario.Outcome) {
			t.Errorf("seed %d: %s of %s: %s says %s, and the search %s\n%s\n%s", seed, o.Scenario, o.Workload, what, o.Verdict,
				exact.Verdict,
				inventory, fmt.Sprint(objects...))
		}
		for what, shortcuts := range map[string]scenario.Options{
			"a proof": {Steps: 1, NoAdvice: true}, "the checker": options, "a packing": scenario.AlwaysPacking(options),
		} {
			result := play(t, c, set, shortcuts)
			outcomes := result.Outcomes
			// With one step, only one trace is sampled, and which workloads get later scenarios can differ.
			if what != "the checker" && !sameInstalls(outcomes, searched.Outcomes) {
				continue
			}
			for _, o := range outcomes {
				at := slices.IndexFunc(searched.Outcomes,
					func(e scenario.Outcome) bool { return e.Workload == o.Workload && e.Scenario == o.Scenario })
				if at < 0 || searched.Outcomes[at].Verdict == finding.Undecided {
					continue
				}
				compared++
				switch exact := searched.Outcomes[at]; {
				case o.Verdict == finding.Holds && exact.Verdict != finding.Holds && !failsJointly(searched, exact),
					o.Verdict == finding.Always && exact.Verdict != finding.Always && (complete || exact.Verdict == finding.Holds) &&
						!failsJointly(searched, exact) && (!failsJointly(result, o) || !alwaysFails(searched, o.Scenario)):
					differ(what, o, exact)
				case what == "a proof" && o.Verdict == finding.Holds:
					proved[o.Scenario]++
				}
			}
		}
	}
	t.Log("compared", compared, "verdicts; proved with no search:", proved)
	for _, name := range finding.Scenarios() {
		if proved[name] == 0 {
			t.Errorf("no %s was proved, so no proof of it was tested", name)
		}
	}
}

// alwaysFails reports whether some workload always fails a scenario. A shortcut that only proves that not all workloads
// succeed may then blame another one.
func alwaysFails(result *scenario.Result, name finding.Scenario) bool {
	return slices.ContainsFunc(result.Outcomes, func(o scenario.Outcome) bool { return o.Scenario == name && o.Verdict == finding.Always })
}

func sameInstalls(a, b []scenario.Outcome) bool {
	failed := func(outcomes []scenario.Outcome) []string {
		var names []string
		for _, o := range outcomes {
			if o.Scenario == finding.Install && o.Verdict == finding.Always {
				names = append(names, o.Workload.String())
			}
		}
		return names
	}
	return slices.Equal(failed(a), failed(b))
}

// failsJointly reports whether the search finds that some workloads fail a scenario only together. Another method may then
// blame another of them, and a packing is lucky in the sizes of Karpenter's nodes.
func failsJointly(searched *scenario.Result, exact scenario.Outcome) bool {
	return slices.ContainsFunc(searched.Faults, func(f scenario.Fault) bool {
		return f.Scenario == exact.Scenario && strings.Contains(f.Message, " beside ")
	})
}

// The database's volume keeps its replacement Pending, but two of its pods are left for the others to follow.
func TestOneLostNodeLeavesATargetOfAnAffinity(t *testing.T) {
	c := readCluster(t, pools("count: 9, zones: [a, b, c], labels: {pool: data}, taints: ['data:NoSchedule']",
		"count: 30, zones: [a, b, c], allocatable: {cpu: 8}")+zonalClass("WaitForFirstConsumer"))
	db := app{name: "db", kind: "StatefulSet", replicas: 3, spec: claimTemplate("ebs"),
		pod: "nodeSelector: {pool: data}, tolerations: [{key: data, operator: Exists}], " +
			"affinity: {podAntiAffinity: " + term("db", host) + "}"}
	web := app{replicas: 20, cpu: "2", pod: "affinity: {podAffinity: " + term("db", zone) + "}"}
	outcomes := play(t, c, build(t, c, db, web), scenario.Options{Steps: 1, NoAdvice: true}).Outcomes
	at := slices.IndexFunc(outcomes, func(o scenario.Outcome) bool {
		return o.Workload.Object.Name == "web" && o.Scenario == finding.NodeLoss
	})
	if at < 0 || outcomes[at].Verdict != finding.Holds {
		t.Errorf("the node loss of web is not proved to hold: %+v", outcomes)
	}
}
