package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

// A javaPeer is a JVM that peers/run.sh can start.
type javaPeer struct {
	name string
	jdk  string // the variable that has the JDK's home
}

var (
	loom       = javaPeer{"loom", "JDK25"}
	serializer = javaPeer{"serializer", "JDK25"}
	installVM  = javaPeer{"installer", "JDK17"}
	runVM      = javaPeer{"run", "JDK17"}
	rootsVM    = javaPeer{"roots", "JDK17"}
)

// javaProcess is a running peer. peers/Peer.java describes what it is asked. It times
// single batches, so that both sides are sampled by the same code.
type javaProcess struct {
	peer     javaPeer
	process  *exec.Cmd
	requests io.WriteCloser
	answers  *bufio.Reader
}

// open has a peer set up a case. The JVM stays, warm and idle, until another is needed.
func (l *lab) open(peer javaPeer, what ...any) *javaProcess {
	if os.Getenv(peer.jdk) == "" {
		skip("$%s is not set", peer.jdk)
	}
	if l.jvm == nil || l.jvm.peer != peer || l.jvm.process == nil {
		l.jvm.stop()
		process := exec.Command("bash", "peers/run.sh", peer.name)
		process.Env = append(os.Environ(), "BUILD="+cmp.Or(os.Getenv("BUILD"), l.scratch()))
		process.Stderr = os.Stderr
		j := &javaProcess{peer, process, must(process.StdinPipe()), bufio.NewReader(must(process.StdoutPipe()))}
		check(process.Start())
		l.jvm = j
	}
	l.jvm.ask(append([]any{"open"}, what...)...)
	return l.jvm
}

// ask sends a request and returns the words of the answer.
func (j *javaProcess) ask(request ...any) []string {
	line := make([]string, len(request))
	for i, word := range request {
		line[i] = fmt.Sprint(word)
	}
	fmt.Fprintln(j.requests, strings.Join(line, "\t")) // if this fails, so does the read
	for {
		answer, err := j.answers.ReadString('\n')
		if err != nil {
			j.stop()
			check(fmt.Errorf("the JVM ended without an answer to %q", line))
		}
		if words := strings.Split(strings.TrimSuffix(answer, "\n"), "\t"); words[0] == "ok" {
			return words[1:]
		}
		fmt.Fprint(os.Stderr, answer) // the JVM's own warnings
	}
}

func (j *javaProcess) stop() {
	if j != nil && j.process != nil {
		j.requests.Close()
		j.process.Wait() // a failure has shown as a missing answer
		j.process = nil
	}
}

// timeJava is the side of a peer that times the given case.
func timeJava(peer javaPeer, what ...any) side {
	return func(l *lab) figure {
		j := l.open(peer, what...)
		f := l.sample(func(n int, times []time.Duration) []time.Duration {
			for _, word := range j.ask("time", n) {
				times = append(times, time.Duration(must(strconv.ParseInt(word, 10, 64))))
			}
			return times
		})
		j.ask("close")
		return f
	}
}
