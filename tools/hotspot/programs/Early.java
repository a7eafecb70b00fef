package programs;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** Compiles the method while only the given nested classes are loaded, so that its code assumes there are no others. */
@Retention(RetentionPolicy.RUNTIME)
public @interface Early { Class<?>[] value(); }
