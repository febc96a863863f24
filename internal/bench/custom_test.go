//go:build bench && unix

package bench_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
)

const queueDefinition = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: queues.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Queue, plural: queues}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            required: [least, most]
            properties:
              least: {type: integer, minimum: 0}
              most: {type: integer}
              mode: {type: string, enum: [fifo, lifo], default: fifo}
              topics: {type: array, maxItems: 10, x-kubernetes-list-type: set, items: {type: string, pattern: "^[a-z]+$"}}
            x-kubernetes-validations:
            - {rule: self.least <= self.most, message: least is above most}
`

// customResources returns the command that validates resources against a schema with defaults, patterns and a CEL rule.
// The last one breaks the rule.
func (in inputs) customResources(count int) command {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, "---\napiVersion: example.com/v1\nkind: Queue\nmetadata: {name: queue%d}\n", i)
		fmt.Fprintf(&text, "spec: {least: %d, most: %d, topics: [orders, refunds]}\n", i, count-2)
	}
	dir := fmt.Sprintf("queues-%d", count)
	in.write(dir+"/definition.yaml", []byte(queueDefinition))
	c := speclint(filepath.Dir(in.write(dir+"/queues.yaml", []byte(text.String()))))
	c.finished = regexp.MustCompile("least is above most")
	return c
}
