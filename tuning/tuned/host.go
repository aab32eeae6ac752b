package tuned

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
)

// This file holds the CEL for what TuneD asks of a host.
const (
	isVirtual   = "system.virtual"
	isIntel     = `cpu.vendor == "intel"`
	threadCount = "string(cpu.threads)"
	onlineList  = "cpu.online"
	presentList = "cpu.present"
	diskName    = "disk.name"
	nicName     = "nic.name"

	// uname has a placeholder for the host's name, which is not a fact.
	uname = `("Linux - " + kernel.release + " " + kernel.version + " " + kernel.machine)`
	// multiline is the flag with which TuneD searches cpuinfo, uname and lscpu.
	multiline = "(?m)"
)

// matching is the condition that a pattern is found in a subject.
func matching(subject string, pattern *regexp.Regexp) string {
	if s := pattern.String(); strings.Contains(s, `\`) && !strings.Contains(s, `"`) && !strings.HasSuffix(s, `\`) {
		return fmt.Sprintf(`%s.matches(r"%s")`, subject, s)
	}
	return fmt.Sprintf("%s.matches(%s)", subject, quote(pattern.String()))
}

func search(subject string, source text, flags string) (string, error) {
	pattern, err := compileRegex(source, flags)
	if err != nil {
		return "", err
	}
	return matching(subject, pattern), nil
}

func cpuinfoMatches(pattern text) (string, error) { return search("cpu.info", pattern, multiline) }

func unameMatches(pattern text) (string, error) { return search(uname, pattern, multiline) }

var (
	word       = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\.|[A-Za-z]{2,}`) })
	kernelWord = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?i:\\.|linux|aarch|armv?|ppc|le|riscv|loongarch|amd|smp|preempt|dynamic|rt|realtime|el|fc|uek|amzn|` +
			`generic|lowlatency|default|debug|cloud|debian|ubuntu)$`)
	})
)

// mayNameHost reports whether a pattern for uname has a word that kernels do not usually put there.
func mayNameHost(pattern text) bool {
	for _, w := range word().FindAllString(string(pattern.value()), -1) {
		if !kernelWord().MatchString(w) {
			return true
		}
	}
	return false
}

// lscpuMatches knows the lines of lscpu that the facts can stand in for.
func lscpuMatches(pattern text) (string, error) {
	for label, value := range map[string]string{
		"Architecture": "kernel.machine",
		"Vendor ID":    `{"intel": "GenuineIntel", "amd": "AuthenticAMD", "arm": "ARM", "ibm": "IBM/S390"}[?cpu.vendor].orValue(cpu.vendor)`,
		"Model name":   "cpu.model",
		"Flags":        `cpu.flags.join(" ")`,
	} {
		if strings.HasPrefix(strings.TrimPrefix(string(pattern.value()), "^"), label) {
			return search(fmt.Sprintf("(%q + %s)", label+": ", value), pattern, multiline)
		}
	}
	return "", errors.New("hostfit runs no lscpu, and knows only patterns that start with Architecture, Vendor ID, Model name or Flags")
}

// joined is the union of a CEL list of CPU lists.
func joined(lists string) string { return lists + `.join(",").packCPUs()` }

// packagesLess is the CPUs that remain once each socket has kept its first few.
func packagesLess(kept uint64) string {
	return joined(fmt.Sprintf("cpu.packages.map(p, p.cpus.skipCPUs(%d))", kept))
}

func packagesMatching(id *regexp.Regexp) string {
	return joined(fmt.Sprintf("cpu.packages.map(p, %s, p.cpus)", matching("string(p.id)", id)))
}
