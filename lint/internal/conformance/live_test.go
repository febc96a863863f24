//go:build conformance

package conformance

import (
	"flag"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/version"

	"github.com/speclint/speclint/internal/cases"
	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/workload/workloadtest"
	"github.com/speclint/speclint/render/manifest"
)

var randomCases = flag.Int("random", 200, "the number of random cases to play on the control plane")

// liveSeeds is where the seeds of the random cases start, well clear of the property tests'.
const liveSeeds = 1_800_000

func TestControlPlane(t *testing.T) {
	c := startCluster(t)
	t.Log("Kubernetes", get[version.Info](c, "/version").GitVersion)
	c.warmUp()
	t.Run("refusals", func(t *testing.T) { c.in(t).checkRefusals() })
	t.Run("written", func(t *testing.T) {
		var written []testCase
		for _, recorded := range recordedCases(t, cases.Written) {
			written = append(written, recorded.testCase)
		}
		c.in(t).checkCases(written)
	})
	t.Run("random", func(t *testing.T) {
		drawn := make([]testCase, *randomCases)
		for i := range drawn {
			drawn[i], _ = generate(t, liveSeeds+*firstSeed+i, true)
		}
		c.in(t).checkCases(drawn)
	})
}

func (c *client) in(t *testing.T) *client {
	t.Helper()
	return &client{t, c.http, c.server, c.token, c.kubeconfig}
}

// checkRefusals sends each example of invalid-manifest, and then the pod that it would make, as a dry run.
func (c *client) checkRefusals() {
	c.wipe()
	dryRun := func(object *manifest.Object) reply {
		return c.try(http.MethodPost, collectionOf(object)+"?fieldValidation=Strict&dryRun=All", object)
	}
	for _, example := range workloadtest.Examples(c.t) {
		r := dryRun(example.Object)
		if template := example.Object.Lookup("spec", "template"); r.ok() && template != nil {
			pod := workloadtest.Object(c.t, "Pod", "{}").With(manifest.Path{"spec"}, example.Object.Lookup("spec", "template", "spec"))
			r = dryRun(pod.With(manifest.Path{"metadata", "labels"}, example.Object.Lookup("spec", "template", "metadata", "labels")))
		}
		if r.ok() != (example.Path == "") {
			c.t.Errorf("%s: speclint finds fault with %q, and the API server says %d %.300s", example.Name, example.Path, r.status, r.body)
		}
	}
}

func (c *client) checkCases(all []testCase) {
	tally := map[string]int{}
	for _, tc := range all {
		c.t.Run(tc.name, func(t *testing.T) {
			p, valid := predict(t, tc)
			if !valid {
				t.Fatalf("the inventory is not valid:\n%s", tc)
			}
			tally[fmt.Sprint(tc.scenario, " ", p.verdicts.worst())]++
			if p.refused {
				p.install = finding.Always
			}
			c.in(t).checkCase(tc, p)
		})
	}
	c.t.Log(tally)
}

// checkCase plays a surprise again, several times and with more patience, if it may only be a slow controller: one in
// back-off after a quota's refusal, or a scheduler that waits for its half-minute sweep of pending pods.
func (c *client) checkCase(tc testCase, p prediction) {
	const replays = 3
	surprise, stuck := contradiction(p, c.play(tc, 1500*time.Millisecond))
	if stuck {
		c.t.Log("playing again:", surprise)
		surprise = ""
		for i := 0; i < replays && surprise == ""; i++ {
			surprise, _ = contradiction(p, c.play(tc, 45*time.Second))
		}
	}
	if surprise != "" {
		c.t.Errorf("%s\n%s", surprise, tc)
	}
}

// contradiction says how an observation belies a verdict of holds or always, and whether that is by getting stuck.
func contradiction(p prediction, o observation) (surprise string, stuck bool) {
	belies := func(verdict finding.Verdict, succeeded bool) bool {
		return verdict == finding.Holds && !succeeded || verdict == finding.Always && succeeded
	}
	if belies(p.install, o.installed) {
		return fmt.Sprintf("speclint says %s of the install, and success was %t", p.install, o.installed), !o.installed
	}
	for _, key := range slices.Sorted(maps.Keys(o.succeeded)) {
		if p.install == finding.Holds && belies(p.verdicts.of(key), o.succeeded[key]) {
			return fmt.Sprintf("speclint says %s of the scenario %s, and success was %t", p.verdicts.of(key), key,
				o.succeeded[key]), !o.succeeded[key]
		}
	}
	return "", false
}

// warmUp returns once the controllers and the scheduler have run a pod.
func (c *client) warmUp() {
	t := c.t
	warmUp := testCase{scenario: finding.Install, app: []*manifest.Object{workloadtest.Object(t, "Deployment", "{}")},
		inventory: workloadtest.Parse(t,
			"{apiVersion: speclint/v1, kind: Inventory, pools: [{name: first, count: 1, allocatable: {cpu: 1}}]}")}
	if !c.play(warmUp, 3*time.Minute).installed {
		t.Fatal("the controllers or the scheduler do not answer")
	}
}
