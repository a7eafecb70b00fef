package programs;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** Asks for one more compilation of the method for each of its loops, to be entered by on-stack replacement. */
@Retention(RetentionPolicy.RUNTIME)
public @interface Osr { }
