//go:build conformance

package conformance

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/version"

	"github.com/speclint/speclint/lint"
	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/workload/workloadtest"
	"github.com/speclint/speclint/render/manifest"
)

var (
	mutationCount = flag.Int("mutations", 20_000, "the least number of different mutations to put to the API server")
	mutationSeed  = flag.Uint64("mutation-seed", 1, "the seed of those mutations")
)

// classes are in the cluster and in its inventory, since the seeds name them.
const classes = `
{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 1000}
---
{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: sandbox}, handler: sandbox}
---
{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fixed}, provisioner: disk.example.com}
---
{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: expandable}, provisioner: disk.example.com,
  allowVolumeExpansion: true}`

// TestMutations changes valid objects one field at a time, and compares speclint with a real API server on each.
func TestMutations(t *testing.T) {
	_, c := startAPIServer(t)
	for _, class := range workloadtest.Parse(t, classes) {
		c.store(class)
	}
	seeds := workloadtest.ValidObjects(t)
	judge := newJudge(t, get[version.Info](c, "/version").GitVersion)
	var tally refusalTally
	for i, mutations := range drawMutations(seeds, *mutationCount, *mutationSeed) {
		if said := c.refusalOf(mutation{seed: seeds[i], object: seeds[i]}); said != "" {
			t.Fatalf("%s/%s is not valid: %s", seeds[i].Kind, seeds[i].Name, said)
		}
		refusals := c.refusalsOf(seeds[i], mutations)
		for j, findings := range judge.findings(mutations) {
			m := mutations[j]
			// Server-side apply drops a mapping that an update leaves empty, and keeps what the stored object was given.
			// Such an object is still invalid if the server refuses to create it.
			if m.update && refusals[j] == "" && slices.ContainsFunc(findings, isCreationError) &&
				c.refusalOf(mutation{seed: m.seed, object: m.object}) != "" {
				tally.onlyAsUpdates++
				continue
			}
			tally.add(t, m, refusals[j], findings)
		}
	}
	t.Logf("%d mutations, %d of them updates: %d accepted, of which speclint calls %d invalid; %d refused, of which it reports %d "+
		"(%d as warnings)", tally.accepted+tally.refused+tally.onlyAsUpdates, tally.updates+tally.onlyAsUpdates,
		tally.accepted, tally.falseErrors, tally.refused, tally.reported,
		tally.warned)
	t.Logf("the other %d are accepted as updates, but refused as creations, as speclint says", tally.onlyAsUpdates)
	if tally.reported*100 < tally.refused*99 {
		t.Error("speclint reports less than 99% of the refusals")
	}
}

func isCreationError(f finding.Finding) bool {
	return f.Severity == finding.Error && f.Rule != "immutable-field"
}

// drawMutations returns different mutations for each seed, the creations first. Each field is as likely as any other.
func drawMutations(seeds []*manifest.Object, count int, seed uint64) [][]mutation {
	type site struct {
		seed int
		path manifest.Path
	}
	var sites []site
	for i, object := range seeds {
		for path := range workloadtest.Fields(object) {
			sites = append(sites, site{i, path})
		}
	}
	m, seen := newMutator(seed, seeds), map[string]bool{}
	creations, updates := make([][]mutation, len(seeds)), make([][]mutation, len(seeds))
	for len(seen) < count {
		at := draw(m, sites...)
		drawn := m.mutate(seeds[at.seed], at.path)
		drawn.update = m.IntN(3) == 0 && drawn.object.Name == drawn.seed.Name && !callsOut(drawn.seed)
		text := drawn.object.YAML()
		key := fmt.Sprint(drawn.update, text)
		if seen[key] || text == drawn.seed.YAML() {
			continue
		}
		seen[key] = true
		if drawn.update {
			updates[at.seed] = append(updates[at.seed], drawn)
		} else {
			creations[at.seed] = append(creations[at.seed], drawn)
		}
	}
	for i := range creations {
		creations[i] = append(creations[i], updates[i]...)
	}
	return creations
}

// A judge runs the rules that say what the API server refuses.
type judge struct {
	t    *testing.T
	opts lint.Options
}

func newJudge(t *testing.T, kubernetes string) judge {
	t.Helper()
	rules := map[string]lint.RuleSetting{}
	// Server-side apply refuses a variable that is set twice, which duplicate-env warns of.
	for _, id := range []string{
		"invalid-manifest", "immutable-field", "field-too-new", "missing-volume", "missing-reference", "duplicate-env",
	} {
		rules[id] = lint.RuleSetting{}
	}
	policies, err := lint.LoadPolicies(t.Context(), lint.PolicyOptions{Preset: "none", Rules: rules})
	must(t, err)
	file := filepath.Join(t.TempDir(), "inventory.yaml")
	must(t, os.WriteFile(file, fmt.Appendf(nil, "{apiVersion: speclint/v1, kind: Inventory, kubernetes: %q, "+
		"pools: [{name: all, count: 1, allocatable: {cpu: 8, memory: 8Gi}}]}\n---%s", kubernetes, classes), 0o600))
	inventory, err := lint.ReadInventory(t.Context(), []string{file}, lint.InventoryOptions{})
	must(t, err)
	noFile := func(string) ([]byte, error) { return nil, nil }
	return judge{t, lint.Options{Policies: policies, Inventory: inventory, NoFixes: true, ReadFile: noFile}}
}

// findings lints each mutation as a unit of its own.
func (j judge) findings(mutations []mutation) [][]finding.Finding {
	var units []*manifest.Unit
	opts := j.opts
	opts.Deployed = &lint.Change{}
	for i, m := range mutations {
		name := strconv.Itoa(i)
		objects, err := manifest.Parse(name, []byte(m.object.YAML()))
		must(j.t, err)
		units = append(units, &manifest.Unit{Name: name, Kind: manifest.Manifests, Objects: objects})
		if m.update {
			opts.Deployed.Units = append(opts.Deployed.Units, &manifest.Unit{Name: name, Objects: []*manifest.Object{m.seed}})
		}
	}
	report, err := lint.Lint(j.t.Context(), units, opts)
	must(j.t, err)
	findings := make([][]finding.Finding, len(mutations))
	for _, f := range report.Findings {
		// The server takes a claim whose class does not exist. The claim only never binds.
		if f.Severity == finding.Note || strings.Contains(f.Message, "has no StorageClass") {
			continue
		}
		for _, unit := range f.Units {
			i, err := strconv.Atoi(unit)
			must(j.t, err)
			findings[i] = append(findings[i], f)
		}
	}
	return findings
}

type refusalTally struct{ accepted, falseErrors, refused, reported, warned, updates, onlyAsUpdates int }

func (tally *refusalTally) add(t *testing.T, m mutation, refusal string, findings []finding.Finding) {
	t.Helper()
	if m.update {
		tally.updates++
	}
	i := slices.IndexFunc(findings, func(f finding.Finding) bool { return f.Severity == finding.Error })
	if i >= 0 && findings[i].Rule == "internal-error" {
		t.Errorf("%s: %s", m, findings[i].Message)
	}
	if refusal == "" {
		tally.accepted++
		if i >= 0 {
			tally.falseErrors++
			t.Errorf("false error: %s: %s", m, findings[i].Message)
		}
		return
	}
	tally.refused++
	switch {
	case i >= 0:
		tally.reported++
	case len(findings) > 0:
		tally.reported++
		tally.warned++
		if !strings.Contains(findings[0].Message, "is not a field of") && findings[0].Rule != "duplicate-env" {
			t.Logf("only a warning: %s: %.100s", m, findings[0].Message)
		}
	default:
		t.Logf("missed: %s: %.300s", m, refusal)
	}
}
