package model

import (
	"fmt"
	"strconv"
	"strings"
)

// List joins the first few of some words, and counts the rest.
func List(words []string) string {
	const most = 5
	if len(words) > most {
		return fmt.Sprintf("%s, and %d more", strings.Join(words[:most], ", "), len(words)-most)
	}
	return strings.Join(words, ", ")
}

// Numbers lists pids or ports for a sentence.
func Numbers(numbers []int) string {
	var words []string
	for _, number := range numbers {
		words = append(words, strconv.Itoa(number))
	}
	return List(words)
}
