package inventory_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/metrics"
	"strconv"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/speclint/speclint/lint/internal/inventory"
)

const (
	podsPerNode = 20
	replicas    = 10
)

// A syntax is how kubectl prints a List.
type syntax struct {
	name, head, between, tail string
	item                      func(jsonText []byte) string
}

func syntaxes(tb testing.TB) []syntax {
	asYAML := func(item []byte) string {
		text, err := yaml.JSONToYAML(fmt.Appendf(nil, "[%s]", item))
		must(tb, err)
		return string(text)
	}
	asJSON := func(item []byte) string {
		var text bytes.Buffer
		must(tb, json.Indent(&text, item, "        ", "    "))
		return "        " + text.String()
	}
	return []syntax{
		{"YAML", "apiVersion: v1\nitems:\n", "", "kind: List\nmetadata:\n  resourceVersion: \"\"\n", asYAML},
		{"JSON", "{\n    \"apiVersion\": \"v1\",\n    \"items\": [\n", ",\n", "\n    ],\n    \"kind\": \"List\"\n}\n", asJSON},
	}
}

// nodeJSON returns a node with the 50 images that a kubelet reports, which are most of its bytes.
func nodeJSON(tb testing.TB) []byte {
	var node corev1.Node
	must(tb, yaml.Unmarshal([]byte(`{apiVersion: v1, kind: Node, metadata: {name: nodeNODE, uid: uNODE, labels: {
		kubernetes.io/hostname: nodeNODE, topology.kubernetes.io/zone: zoneZONE, node.kubernetes.io/instance-type: m6i.2xlarge}},
		status: {allocatable: {cpu: 7910m, memory: 29317Mi, pods: 58}, capacity: {cpu: 8, memory: 30310Mi, pods: 58}}}`), &node))
	for i := range 50 {
		name := fmt.Sprintf("registry.example/team/app%d", i)
		node.Status.Images = append(node.Status.Images,
			corev1.ContainerImage{Names: []string{fmt.Sprintf("%s@sha256:%064d", name, i), name + ":1.8.2"}, SizeBytes: 1e8})
	}
	text, err := json.Marshal(node)
	must(tb, err)
	return text
}

// dump returns a List of nodes and their pods, which is made as it is read.
func dump(tb testing.TB, s syntax, nodes int) io.Reader {
	podYAML, err := os.ReadFile("testdata/pod.yaml")
	must(tb, err)
	podJSON, err := yaml.YAMLToJSON(podYAML)
	must(tb, err)
	node, pod := s.item(nodeJSON(tb)), s.item(podJSON)
	r, pipe := io.Pipe()
	tb.Cleanup(func() { r.Close() })
	go func() {
		w := bufio.NewWriterSize(pipe, 1<<16)
		fill := func(before, template string, pairs ...string) {
			for i := 0; i < len(pairs); i += 2 {
				template = strings.ReplaceAll(template, pairs[i], pairs[i+1])
			}
			fmt.Fprint(w, before, template)
		}
		before := s.head
		for i := range nodes {
			fill(before, node, "NODE", strconv.Itoa(i), "ZONE", strconv.Itoa(i%3))
			before = s.between
		}
		for i := range nodes * podsPerNode {
			fill(s.between, pod, "APP", strconv.Itoa(i/replicas), "NODE", strconv.Itoa(i%nodes), "SERIAL", strconv.Itoa(i))
		}
		fill("", s.tail)
		pipe.CloseWithError(w.Flush())
	}()
	return r
}

func TestLongListIsReadWholeAndReplicasShareAPod(t *testing.T) {
	const nodes = 10
	for _, s := range syntaxes(t) {
		c, notes, err := inventory.Read(t.Context(), []string{"-"}, inventory.Options{Stdin: dump(t, s, nodes)})
		must(t, err)
		if len(c.Nodes) != nodes || len(c.Pods) != nodes*podsPerNode || len(c.Pools) != 1 || len(notes) > 0 {
			t.Fatalf("%s: %d nodes, %d pods, %d pools and the notes %v", s.name, len(c.Nodes), len(c.Pods), len(c.Pools), notes)
		}
		first, last := c.Pods[0], c.Pods[replicas-1]
		if first.Pod != last.Pod || first.Pod == c.Pods[replicas].Pod {
			t.Errorf("%s: the replicas of a workload, and only they, must share a Pod", s.name)
		}
		if first.Requests["cpu"] != 100 || first.Spec.Affinity.PodAntiAffinity == nil || len(first.Spec.Containers[0].Env) > 0 {
			t.Errorf("%s: got %v, want what scheduling needs and no more", s.name, first.Spec)
		}
	}
}

// BenchmarkReadDump reads a List with twenty pods for each node. ns/pod stays level if the time is linear.
func BenchmarkReadDump(b *testing.B) {
	for _, s := range syntaxes(b) {
		for _, nodes := range []int{500, 5000} {
			b.Run(fmt.Sprintf("%s/nodes=%d", s.name, nodes), func(b *testing.B) {
				var size countingWriter
				runtime.GC()
				peak := watchHeap()
				for b.Loop() {
					size = 0
					c, _, err := inventory.Read(b.Context(), []string{"-"},
						inventory.Options{Stdin: io.TeeReader(dump(b, s, nodes), &size)})
					must(b, err)
					if len(c.Pods) != nodes*podsPerNode {
						b.Fatalf("read %d pods", len(c.Pods))
					}
				}
				b.ReportMetric(float64(peak())/(1<<20), "peak-heap-MiB")
				b.ReportMetric(float64(size)/(1<<20), "input-MiB")
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*nodes*podsPerNode), "ns/pod")
			})
		}
	}
}

type countingWriter int64

func (w *countingWriter) Write(p []byte) (int, error) {
	*w += countingWriter(len(p))
	return len(p), nil
}

// watchHeap samples the heap, garbage included, until the function that it returns is called for the peak.
func watchHeap() func() uint64 {
	stop, result := make(chan struct{}), make(chan uint64)
	go func() {
		var peak uint64
		samples := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/unused:bytes"}}
		for tick := time.Tick(5 * time.Millisecond); ; {
			metrics.Read(samples)
			peak = max(peak, samples[0].Value.Uint64()+samples[1].Value.Uint64())
			select {
			case <-tick:
			case <-stop:
				result <- peak
				return
			}
		}
	}()
	return func() uint64 {
		close(stop)
		return <-result
	}
}
