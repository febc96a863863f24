//go:build bench && unix

package bench_test

import "fmt"

// A row is a piece of work with its targets. Its first command is compared with the others.
type row struct {
	name string
	// time and memory bound the ratios to the second command. mebibytes bounds the first, which must then decide all.
	time, memory, mebibytes float64
	commands                func(inputs) []command
}

var rows = []row{
	{name: "charts", time: 1.0 / 6, memory: 2, commands: func(in inputs) []command {
		charts := in.givenCharts()
		return []command{speclint(charts, "-i", in.inventory(9, 1)), kubeLinter(charts), helmToConftest(charts, in.policy())}
	}},
	{name: "one-file", time: 1.5, commands: func(in inputs) []command {
		file := in.objects(2, 0) + "/0.yaml"
		return []command{speclint(file), kubeLinter(file)}
	}},
	{name: "one-chart", time: 1.5, commands: func(in inputs) []command {
		// The hook is given the file that changed.
		chart := in.charts(1) + "/service0"
		return []command{speclint(chart + "/values.yaml"), kubeLinter(chart)}
	}},
	{name: "policy", time: 1.0 / 5, commands: func(in inputs) []command {
		objects, policy := in.objects(scaled(10_000), scaled(100)), in.policy()
		return []command{speclint(objects, "--preset", "none", "-p", policy), conftest(objects, policy)}
	}},
	{name: "placement", time: 10, mebibytes: 1024, commands: func(in inputs) []command {
		workloads := in.workloads(scaled(1000), scaled(100), 20)
		return []command{speclint(workloads, "-i", in.inventory(scaled(5000), 20)), kubeLinter(workloads)}
	}},
	tenTimes("charts", 45, func(in inputs, n int) command { return speclint(in.charts(n), "-i", in.inventory(9, 1)) }),
	tenTimes("environments", 4, func(in inputs, n int) command { return speclint(in.environments(n, 10), "-i", in.inventory(30, 1)) }),
	tenTimes("releases", 20, func(in inputs, n int) command { return speclint(in.environments(2, n), "-i", in.inventory(300, 1)) }),
	tenTimes("objects", 1000, func(in inputs, n int) command { return speclint(in.objects(n, 0)) }),
	tenTimes("nodes", 500, func(in inputs, n int) command {
		return speclint(in.workloads(scaled(100), scaled(10), 20), "-i", in.inventory(n, 20))
	}),
	tenTimes("replicas", 100, func(in inputs, n int) command {
		return speclint(in.workloads(scaled(20), n, 1), "-i", in.inventory(scaled(5000), 1))
	}),
	tenTimes("custom-resources", 1000, inputs.customResources),
	tenTimes("fixes", 60, inputs.fixBudgets),
	tenTimes("findings", 500, func(in inputs, n int) command {
		return speclint(in.objects(2*n, n), "-p", in.policy())
	}),
}

// tenTimes returns the row that compares speclint with itself on a tenth of something.
func tenTimes(what string, base int, run func(inputs, int) command) row {
	return row{name: "ten-times-" + what, time: 12, memory: 10, commands: func(in inputs) []command {
		var commands []command
		for _, n := range []int{10 * scaled(base), scaled(base)} {
			c := run(in, n)
			c.label = fmt.Sprintf("speclint, %d %s", n, what)
			commands = append(commands, c)
		}
		return commands
	}}
}

func scaled(n int) int { return max(1, int(float64(n)**scaleFlag)) }
