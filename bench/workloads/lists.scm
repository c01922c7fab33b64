;; Builds and drops lists and strings on Boehm's collector: guile --no-auto-compile lists.scm
(define (round n)
  (length (map (lambda (i) (cons (number->string i) (make-vector 4 i))) (iota n))))

(display (apply + (map (lambda (_) (round 5000)) (iota 2400))))
(newline)
