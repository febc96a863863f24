package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/speclint/speclint/internal/suggest"
)

// A command is a first word of the command line.
type command struct {
	name, operands, summary string
	// least and most bound the number of operands.
	least, most int
	examples    []string
	flags       []flagGroup
	run         func(context.Context, *session) error
}

const anyNumber = 1 << 30

// commands returns all commands, the default first.
func commands() []command {
	return []command{{
		name: "lint", operands: "[PATH...]", summary: "report what will not run, and what breaks a rule", most: anyNumber, run: runLint,
		flags: []flagGroup{inventoryFlag, renderFlags, ruleFlags, reportFlags, changeFlags, configFlags},
		examples: []string{
			"speclint ./charts -i nodes.yaml",
			"speclint charts/shop -f prod.yaml --fix",
			"speclint --since origin/main --format text --format sarif=out.sarif",
			"helm template shop ./shop | speclint -",
		},
	}, {
		name: "diff", operands: "REF [PATH...]", summary: "show how the rendered objects differ from a revision",
		least: 1, most: anyNumber, run: runDiff,
		flags:    []flagGroup{inventoryFlag, renderFlags, diffFlags, configFlags},
		examples: []string{"speclint diff origin/main", "speclint diff HEAD charts/shop -f prod.yaml --format markdown"},
	}, {
		name: "plan", operands: "[PATH...]", summary: "draw where the pods go, and how each scenario ends", most: anyNumber, run: runPlan,
		flags:    []flagGroup{inventoryFlag, renderFlags, planFlags, configFlags},
		examples: []string{"speclint plan charts/shop -i nodes.yaml"},
	}, {
		name: "needs", operands: "[PATH...]", summary: "find the smallest cluster that passes every scenario",
		most: anyNumber, run: runNeeds,
		flags:    []flagGroup{inventoryFlag, renderFlags, needsFlags, configFlags},
		examples: []string{"speclint needs charts/shop", "speclint needs ./charts -i nodes.yaml --format inventory > grown.yaml"},
	}, {
		name: "inventory", operands: "[FILE...]", summary: "make an inventory from kubectl, Karpenter or eksctl files",
		most: anyNumber, run: runInventory,
		flags: []flagGroup{configFlags},
		examples: []string{
			"kubectl get -A -o yaml \\",
			"  nodes,pods,ds,ns,quota,limits,pc,runtimeclass,sc,csinode,pv,pvc > dump.yaml",
			"speclint inventory dump.yaml > prod.yaml",
		},
	}, {
		name: "render", operands: "[PATH...]", summary: "print what would be linted", most: anyNumber, run: runRender,
		flags:    []flagGroup{inventoryFlag, renderFlags, verifyFlag, configFlags},
		examples: []string{"speclint render charts/shop --set replicaCount=3", "speclint render charts --verify > /dev/null"},
	}, {
		name: "pull", operands: "[PATH...]", summary: "fetch the remote charts and bases that lint needs", most: anyNumber, run: runPull,
		flags:    []flagGroup{pullFlags, inventoryFlag, renderFlags, configFlags},
		examples: []string{"speclint pull && speclint", "speclint pull --list --format json", "speclint pull --since origin/main"},
	}, {
		name: "rules", summary: "list the rules, and which are on", run: runRules,
		flags:    []flagGroup{ruleFlags, listingFlags, configFlags},
		examples: []string{"speclint rules --preset security"},
	}, {
		name: "explain", operands: "RULE", summary: "say what a rule finds, and how to fix it", least: 1, most: 1, run: runExplain,
		flags:    []flagGroup{ruleFlags, listingFlags, configFlags},
		examples: []string{"speclint explain rollout-deadlock"},
	}, {
		name: "test", operands: "[DIR...]", summary: "run the Rego tests of your policies", most: anyNumber, run: runTest,
		flags:    []flagGroup{testFlags, listingFlags, configFlags},
		examples: []string{"speclint test policies"},
	}, {
		name: "init", summary: "write a .speclint.yaml for this repository", run: runInit,
	}, {
		name: "version", summary: "print the version", run: runVersion,
	}, {
		name: "completion", operands: "SHELL", summary: "print completions for bash, zsh, fish or powershell",
		least: 1, most: 1, run: runCompletion,
		examples: []string{"source <(speclint completion bash)"},
	}}
}

func commandNames() []string {
	var names []string
	for _, c := range commands() {
		names = append(names, c.name)
	}
	return names
}

// split returns the command that args name, or the default one, and its arguments.
func split(args []string) (c command, rest []string, named bool) {
	if len(args) > 0 {
		if i := slices.Index(commandNames(), args[0]); i >= 0 {
			return commands()[i], args[1:], true
		}
	}
	return commands()[0], args, false
}

func dispatch(ctx context.Context, args []string, p process) error {
	if len(args) > 0 {
		switch args[0] {
		case "help":
			args = append(slices.Clone(args[1:]), "--help")
		case "--version":
			args = []string{"version"}
		case completeCommand:
			return complete(ctx, args[1:], p)
		}
	}
	c, rest, named := split(args)
	s := &session{process: p}
	set := c.flagSet(&s.flags)
	switch err := set.Parse(rest); {
	case errors.Is(err, pflag.ErrHelp) && named:
		return c.help(p.stdout)
	case errors.Is(err, pflag.ErrHelp):
		return overview(p.stdout)
	case err != nil:
		return c.flagError(set, err)
	}
	s.operands = set.Args()

	if info, err := os.Stat(filepath.Join(p.dir, c.name)); err == nil && info.IsDir() && named && c.name != "lint" {
		p.warn("running the %[1]s command; to lint the directory of that name, run: speclint lint %[1]s", c.name)
	}
	if n := len(s.operands); n < c.least || n > c.most {
		return fmt.Errorf("usage: %s", c.usage())
	}
	if !named {
		if err := mistypedCommand(p.dir, s.operands); err != nil {
			return err
		}
	}
	s.start()
	defer s.progress.stop()
	context.AfterFunc(ctx, s.progress.stop)
	return c.run(ctx, s)
}

// mistypedCommand returns an error if the first operand is no file, and seems to be meant as a command.
func mistypedCommand(dir string, operands []string) error {
	if len(operands) == 0 {
		return nil
	}
	word := operands[0]
	name, near := suggest.Nearest(word, commandNames())
	// lnit is as close to init.
	if suggest.OneApart(word, "lint") {
		name = "lint"
	}
	if _, err := os.Lstat(filepath.Join(dir, word)); err == nil || !near {
		return nil
	}
	if name == word {
		return fmt.Errorf("%s does not exist; the %[1]s command goes before any flags", word)
	}
	return fmt.Errorf("%s does not exist; did you mean the %s command?", word, name)
}

func (c command) usage() string { return strings.TrimSpace("speclint " + c.name + " " + c.operands) }
