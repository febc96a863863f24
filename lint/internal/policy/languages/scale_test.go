package languages

import (
	"fmt"
	"strings"
	"testing"

	"github.com/speclint/speclint/lint/internal/catalog"
	"github.com/speclint/speclint/lint/internal/policy"
)

// applications returns the text of n Deployments, each with a Service.
func applications(n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, `---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web-%[1]d}
spec:
  replicas: 3
  template:
    metadata: {labels: {app: web-%[1]d, release: shop}}
    spec:
      topologySpreadConstraints:
      - {maxSkew: 1, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: DoNotSchedule,
        labelSelector: {matchLabels: {app: web-%[1]d}}}
      containers:
      - name: app
        image: registry.example/web:1.0
        ports: [{name: http, containerPort: 8080}]
        env: [{name: LOG_LEVEL, value: info}]
        resources: {requests: {cpu: 100m, memory: 128Mi}}
---
apiVersion: v1
kind: Service
metadata: {name: web-%[1]d}
spec:
  selector: {app: web-%[1]d, release: shop}
  ports: [{port: 80, targetPort: http}]
`, i)
	}
	return text.String()
}

// neighbours returns the text of n applications whose objects refer to each other in every way that rules look up.
func neighbours(n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, `---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web-%[1]d}
spec:
  template:
    metadata: {labels: {app: web-%[1]d, release: shop}}
    spec:
      serviceAccountName: web-%[1]d
      affinity:
        podAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
          - {topologyKey: zone, labelSelector: {matchExpressions: [{key: app, operator: In, values: [web-%[2]d, db]}]}}
          - {topologyKey: zone, labelSelector: {matchLabels: {release: gone}}}
      containers:
      - {name: app, env: [{name: A, valueFrom: {configMapKeyRef: {name: web-%[1]d, key: a}}}]}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: web-%[1]d}, data: {a: b}}
---
{apiVersion: v1, kind: Service, metadata: {name: web-%[1]d}, spec: {selector: {app: web-%[1]d, release: shop, role: leader}}}
---
{apiVersion: v1, kind: Service, metadata: {name: all-%[1]d}, spec: {selector: {release: shop}, ports: [{port: 80}]}}
---
{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web-%[1]d},
  spec: {scaleTargetRef: {name: web-%[1]d}, maxReplicas: 3}}
---
{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web-%[1]d},
  spec: {selector: {matchExpressions: [{key: app, operator: In, values: [web-%[1]d]}]}}}
---
{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: web-%[1]d}, spec: {podSelector: {matchLabels: {release: shop}}}}
---
{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web-%[1]d},
  spec: {defaultBackend: {service: {name: web-%[1]d, port: {number: 80}}}}}
`, i, i+1)
	}
	return text.String()
}

// Allocations stand for work here, since they do not depend on the machine.
func TestRulesAreLinearInTheObjectsOfAUnit(t *testing.T) {
	e := mustLoad(t, policy.Options{Preset: catalog.All})
	work := func(n int) float64 {
		in := policy.Input{Objects: objects(t, neighbours(n))}
		return testing.AllocsPerRun(1, func() { describeFaults(t, e, in) })
	}
	if few, many := work(5), work(40); many > 9*few {
		t.Errorf("eight times the objects took %.1f times the allocations", many/few)
	}
}

func BenchmarkNeighbours(b *testing.B) {
	for _, n := range []int{100, 1000} {
		b.Run(fmt.Sprint(8*n), func(b *testing.B) { benchmarkCheck(b, policy.Options{Preset: catalog.All}, neighbours(n)) })
	}
}

func benchmarkCheck(b *testing.B, opts policy.Options, text string) {
	b.Helper()
	e, in := mustLoad(b, opts), policy.Input{Objects: objects(b, text)}
	b.ReportAllocs()
	for b.Loop() {
		if _, err := e.Check(b.Context(), in); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkBuiltinRules(b *testing.B) {
	for _, n := range []int{100, 1000} {
		b.Run(fmt.Sprintf("recommended/%d", 2*n), func(b *testing.B) { benchmarkCheck(b, policy.Options{}, applications(n)) })
		b.Run(fmt.Sprintf("all/%d", 2*n), func(b *testing.B) { benchmarkCheck(b, policy.Options{Preset: catalog.All}, applications(n)) })
	}
}

func BenchmarkConftestPolicy(b *testing.B) {
	benchmarkCheck(b, files{"policy/p.rego": `package main
deny contains sprintf("%s may run as root", [container.name]) if {
	some container in input.spec.template.spec.containers
	not container.securityContext.runAsNonRoot
}`}.options(b), applications(5000))
}
