package conformance

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/workload/workloadtest"
	"github.com/speclint/speclint/render/manifest"
)

var (
	seeds     = flag.Int("seeds", 54, "the number of random cases that the property tests draw")
	firstSeed = flag.Int("first-seed", 0, "the seed of the first random case")
)

// rareSeeds have what few others do.
var rareSeeds = []int{
	1453, 2983, // a DaemonSet surges beside replicas
	1786,                // a spread counts a DaemonSet's pod on a lost node
	4225,                // a spread wants a new pod on the node that another workload has filled
	4877,                // a pod that follows itself loses the only node that it can use
	40318,               // a lost zone takes the nodes that were added to a rack
	46830, 49872, 50434, // a spread succeeds only if its pods come before another workload has filled the first nodes
}

func TestCheckerProperties(t *testing.T) {
	tally, drawn := map[string]int{}, slices.Clone(rareSeeds)
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		drawn = append(drawn, seed)
	}
	for _, seed := range slices.Compact(slices.Sorted(slices.Values(drawn))) {
		c, found := generate(t, seed, false)
		tally[fmt.Sprint(c.scenario, " ", found.worst())]++
		t.Run(c.name+" agrees with the search", func(t *testing.T) {
			if disagreement(t, c) != "" {
				small := shrink(c, func(smaller testCase) bool { return disagreement(t, smaller) != "" })
				t.Errorf("%s\n%s", disagreement(t, small), small)
			}
		})
		t.Run(c.name+" has the same verdicts under other names, in another order", func(t *testing.T) {
			other := disguise(t, c, seed)
			before, valid := predict(t, c)
			after, _ := predict(t, other)
			if !valid || before.refused {
				t.Fatalf("the case is not valid:\n%s", c)
			}
			same := before.install == after.install && len(before.verdicts) == len(after.verdicts)
			for key, verdict := range before.verdicts {
				same = same && after.verdicts[aliases().Replace(key)] == verdict
			}
			if !same {
				t.Errorf("install %s and %v became install %s and %v:\n%s\n%s", before.install, before.verdicts, after.install,
					after.verdicts, c, other)
			}
		})
	}
	t.Log(tally)
}

// disagreement says how the checker differs from the search, and is empty if it does not or if they cannot be compared.
func disagreement(t *testing.T, c testCase) string {
	t.Helper()
	p, valid := predict(t, c)
	if !valid || p.refused {
		return ""
	}
	found, searched := searchAll(t, c)
	if !searched {
		return ""
	}
	s := newSearch(t, c)
	differs := func(checker, search finding.Verdict, rolled string) bool {
		return checker != search && (checker != finding.Holds || search != finding.Possible || !s.mayPackBadly(rolled))
	}
	if differs(p.install, s.install(), "") {
		return fmt.Sprintf("install: the checker says %s, and the search %s", p.install, s.install())
	}
	for _, key := range slices.Sorted(maps.Keys(found)) {
		if differs(p.verdicts.of(key), found[key], key) {
			return fmt.Sprintf("%s %s: the checker says %s, and the search %s", c.scenario, key, p.verdicts.of(key), found[key])
		}
	}
	for _, outcome := range p.failed {
		counts := s.placed(slices.IndexFunc(s.workloads, func(w *modelWorkload) bool { return w.name == outcome.Workload.Object.Name }))
		alone := outcome.Verdict == finding.Always && len(s.workloads) == 1
		// A quota's fit is the pods that it admits, which the scheduler may then refuse.
		admitted := s.quota != nil && outcome.Fit > slices.Max(counts)
		if !admitted && (!slices.Contains(counts, outcome.Fit) || alone && outcome.Fit != slices.Max(counts)) {
			return fmt.Sprintf("install: the checker says that %d of %s fit (%s), and the search ends with %v", outcome.Fit,
				outcome.Workload, outcome.Verdict, counts)
		}
	}
	return ""
}

// mayPackBadly reports whether there are workloads that nothing couples. By design, the checker does not report bad luck
// in packing those. A DaemonSet comes first, and so is only at risk when it is rolled out.
func (m *model) mayPackBadly(rolled string) bool {
	var group, rest []int
	for i, w := range m.workloads {
		if w.kind == "Deployment" || w.kind == "StatefulSet" || w.name == rolled {
			rest = append(rest, i)
		}
	}
	for len(rest) > 0 {
		next := slices.IndexFunc(rest, func(a int) bool {
			return len(group) == 0 || slices.ContainsFunc(group, func(b int) bool { return m.couples(a, b) || m.couples(b, a) })
		})
		if next < 0 {
			return true
		}
		group, rest = append(group, rest[next]), slices.Delete(rest, next, next+1)
	}
	return false
}

func (m *model) couples(a, b int) bool {
	w, other := m.workloads[a], m.workloads[b]
	terms := slices.Concat(w.rules[0].affinity, w.rules[0].antiAffinity)
	for _, s := range w.rules[0].spreads {
		terms = append(terms, s.term)
	}
	return w.hostPort != 0 && w.hostPort == other.hostPort || w.claims && other.claims && !m.zonal ||
		slices.ContainsFunc(terms, func(t term) bool { return t.selects[b][0] })
}

// aliases turns round the alphabetical order of workloads, pools and zones.
func aliases() *strings.Replacer {
	return strings.NewReplacer("web", "alpha", "db", "kappa", "agent", "zeta", "pool0", "z0", "pool1", "y1", "pool2", "x2", "za",
		"q3", "zb", "q2", "zc", "q1", "apiVersion", "apiVersion", "api", "omega")
}

// disguise renames a case's workloads, nodes and zones, and shuffles its pools and documents.
func disguise(t *testing.T, c testCase, seed int) testCase {
	t.Helper()
	random := rand.New(rand.NewPCG(uint64(seed), 1))
	change := func(objects []*manifest.Object) []*manifest.Object {
		objects = workloadtest.Parse(t, aliases().Replace(documents(objects)))
		for i, object := range objects {
			if pools := object.Lookup("pools"); pools != nil {
				for to, from := range random.Perm(len(pools.Content)) {
					objects[i] = objects[i].With(manifest.Path{"pools"}.Index(to), pools.Content[from])
				}
			}
		}
		random.Shuffle(len(objects), func(i, j int) { objects[i], objects[j] = objects[j], objects[i] })
		return objects
	}
	return testCase{c.name + " in disguise", c.scenario, change(c.inventory), change(c.app)}
}
