package lint_test

import (
	"strings"
	"testing"

	"github.com/speclint/speclint/lint"
)

func TestOneCauseGivesOneFinding(t *testing.T) {
	r := newRepo(t, `-- app.yaml --
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers:
  - {name: agent, image: "agent:1", securityContext: {privileged: true}}
  - {name: app, image: "web:1"}
`)
	const privileged, same, other = "warning privileged-container app.yaml:6", " privilege-escalation app.yaml:6",
		" privilege-escalation app.yaml:7"
	expect(t, r.lint(only("privileged-container", "privilege-escalation")), privileged, "warning"+other)
	expect(t, r.lint(only("privilege-escalation")), "warning"+same, "warning"+other)
	expect(t, r.lint(only("privileged-container", "privilege-escalation=error")), "error"+same, privileged, "error"+other)
}

func TestSpreadOverNodesAloneIsOneFinding(t *testing.T) {
	r := newRepo(t, "-- app.yaml --\n"+strings.Replace(apart, "replicas: 5", "replicas: 2", 1))
	r.write("inventory.yaml",
		"apiVersion: speclint/v1\nkind: Inventory\npools: [{name: a, count: 4, zones: [a, b], allocatable: {cpu: 2, memory: 8Gi}}]")
	equal(t, "the notes of the rule alone", r.lint(only("no-zone-spread")).Summary.Notes, 1)
	equal(t, "the notes beside the checker's", r.lint(only("no-zone-spread", "single-zone")).Summary.Notes, 1)
}

func TestCombineSpansPlainPathsAndNotCharts(t *testing.T) {
	r := newRepo(t, chart()+"-- a/app.yaml --\n"+slip+"-- b/app.yaml --\n"+apart+`-- policy/p.rego --
package main
deny contains concat(" ", [file.path | some file in input])
`)
	policies := mustLoad(lint.PolicyOptions{Dir: r.dir, Paths: []string{"policy"}, Preset: "none", Combine: true})
	var messages []string
	for _, f := range r.lint(lint.Options{Policies: policies}, "b", "web", "a").Findings {
		messages = append(messages, f.Message)
	}
	equal(t, "the inputs", strings.Join(messages, "; "), "a/app.yaml b/app.yaml; web/templates/web.yaml")
}

func TestServiceMaySelectPodsOfAMissingDependency(t *testing.T) {
	r := newRepo(t, chart()+`-- web/templates/db.yaml --
{apiVersion: v1, kind: Service, metadata: {name: db}, spec: {selector: {app: db}}}
`)
	opts := only("service-selects-nothing")
	expect(t, r.lint(opts), "warning service-selects-nothing web/templates/db.yaml:1")
	r.write("web/Chart.yaml", r.read("web/Chart.yaml")+"dependencies: [{name: db, version: 1.0.0}]\n")
	expect(t, r.lint(opts), "note service-selects-nothing web/templates/db.yaml:1")
}
